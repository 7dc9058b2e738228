/* Division and square root of floats, correctly rounded. */
#include "device.h"

KERNEL normalize(GLOBAL const float *points, GLOBAL float *out, float least) {
  float x = points[2 * (uint64_t)INDEX], y = points[2 * (uint64_t)INDEX + 1];
  float length = __builtin_sqrtf(x * x + y * y);
  out[INDEX] = length > least ? x / length : -y;
}
