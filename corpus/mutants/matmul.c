/* A product of float matrices, with a loop whose length is an argument. */
#include "device.h"

KERNEL matmul(GLOBAL const float *a, GLOBAL const float *b, GLOBAL float *c, uint32_t rows, uint32_t columns,
              uint32_t depth) {
  uint32_t column = GROUP_ID(x) * 16 + ITEM(x), row = GROUP_ID(y) * 8 + ITEM(y);
  if (row >= rows || column >= columns)
    return;
  float sum = 0;
#pragma clang loop unroll_count(2)
  for (uint32_t k = 0; k < depth; k++)
    sum = __builtin_fmaf(a[row * depth + k], b[k * columns + column], sum);
  c[row * columns + column] = sum;
}
