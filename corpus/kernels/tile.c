/* An 8 x 8 tile of a matrix product for each work-group, through LDS and barriers. */
#include "kernel.h"

INLINE float element(const uint32_t *in, uint32_t index) { return (float)(in[index & IN_MASK] >> 26); }

KERNEL(tile) {
  uint32_t group = gid / WG_SIZE, local = gid % WG_SIZE, row = local / 8, column = local % 8;
  float sum = 0.0f;
  LOOP for (uint32_t i = 0; i < n_iter; i++) {
    uint32_t a = (group + i) * 64, b = (group * 7 + i * 3) * 64;
#ifdef __AMDGCN__
    static __attribute__((address_space(3), loader_uninitialized)) float left[64], right[64];
    left[local] = element(in, a + local);
    right[local] = element(in, b + local);
    BARRIER;
    for (uint32_t k = 0; k < 8; k++)
      sum = __builtin_fmaf(left[row * 8 + k], right[k * 8 + column], sum);
    BARRIER;
#else
    for (uint32_t k = 0; k < 8; k++)
      sum = __builtin_fmaf(element(in, a + row * 8 + k), element(in, b + k * 8 + column), sum);
#endif
  }
  out[gid] = (uint32_t)sum;
}
