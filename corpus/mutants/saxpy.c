/* A guard, a float argument, generic pointers and the group's size from the hidden arguments. */
#include "device.h"

KERNEL saxpy(uint32_t n, float a, const float *restrict x, float *restrict y) {
  uint32_t i = GROUP_ID(x) * GROUP_SIZE(x) + ITEM(x);
  if (i < n)
    y[i] = __builtin_fmaf(a, x[i], y[i]);
}
