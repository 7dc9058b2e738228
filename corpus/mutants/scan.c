/* Prefix sums within a group, with two barriers in each round. */
#include "device.h"

KERNEL scan(GLOBAL const uint32_t *in, GLOBAL uint32_t *out) {
  SHARED uint32_t sums[GROUP];
  uint32_t own = in[INDEX];
  ROLLED for (uint32_t step = 1; step < GROUP; step *= 2) {
    sums[ITEM(x)] = own;
    barrier();
    if (ITEM(x) >= step)
      own += sums[ITEM(x) - step];
    barrier();
  }
  out[INDEX] = own;
}
