/* Atomics on LDS and then on global memory, over bytes. */
#include "device.h"

KERNEL bins(GLOBAL const uint8_t *in, GLOBAL uint32_t *counts, GLOBAL int32_t *largest, uint32_t n) {
  SHARED uint32_t own[32];
  if (ITEM(x) < 32)
    own[ITEM(x)] = 0;
  barrier();
  if (INDEX < n)
    __atomic_fetch_add(&own[in[INDEX] >> 3], 1, __ATOMIC_RELAXED);
  barrier();
  if (ITEM(x) >= GROUP - 32) {
    uint32_t bin = ITEM(x) % 32;
    __atomic_fetch_add(&counts[bin], own[bin], __ATOMIC_RELAXED);
    __atomic_fetch_max(&largest[bin % 4], (int32_t)(own[bin] - 3), __ATOMIC_RELAXED);
  }
}
