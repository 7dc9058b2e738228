/* Doubles: a polynomial, a division and conversions. */
#include "device.h"

KERNEL ratio(GLOBAL const float *in, GLOBAL double *out, double scale, int32_t offset) {
  double x = in[INDEX];
  out[INDEX] = (__builtin_fma(x, scale, 0.375) * x - offset) / (x * x + 2);
}
