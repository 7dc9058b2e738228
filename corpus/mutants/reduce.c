/* A strided loop, a tree of sums in LDS, and one atomic for each group. */
#include "device.h"

KERNEL reduce(GLOBAL const uint32_t *in, GLOBAL uint32_t *total, uint16_t n) {
  SHARED uint32_t partial[GROUP];
  uint32_t sum = 0;
  ROLLED for (uint32_t i = INDEX; i < n; i += 2 * GROUP)
    sum += in[i];
  partial[ITEM(x)] = sum;
  ROLLED for (uint32_t half = GROUP / 2; half > 0; half /= 2) {
    barrier();
    if (ITEM(x) < half)
      partial[ITEM(x)] += partial[ITEM(x) + half];
  }
  if (ITEM(x) == 0)
    __atomic_fetch_add(total, partial[0], __ATOMIC_RELAXED);
}
