/* Atomics on LDS: each work-group counts its values in 64 bins. */
#include "kernel.h"

KERNEL(histogram) {
  uint32_t local = gid % WG_SIZE;
#ifdef __AMDGCN__
  static __attribute__((address_space(3), loader_uninitialized)) uint32_t bins[WG_SIZE];
  bins[local] = 0;
  BARRIER;
  LOOP for (uint32_t i = 0; i < n_iter; i++)
    __atomic_fetch_add(&bins[in[(gid + i * 97) & IN_MASK] >> 26], 1, __ATOMIC_RELAXED);
  BARRIER;
  out[gid] = bins[local];
#else
  uint32_t *bins = out + (gid - local);
  for (uint32_t bin = 0; local == 0 && bin < WG_SIZE; bin++)
    bins[bin] = 0;
  for (uint32_t i = 0; i < n_iter; i++)
    bins[in[(gid + i * 97) & IN_MASK] >> 26]++;
#endif
}
