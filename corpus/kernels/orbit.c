/* Doubles, with a division and a square root, and an exit that differs between lanes. */
#include "kernel.h"

KERNEL(orbit) {
  double x = in[gid & IN_MASK] * 0x1p-32 + 0.5, y = 0.25, vx = 0.0, vy = 0.9;
  uint32_t i = 0;
  LOOP for (; i < n_iter && x * x + y * y < 9.0; i++) {
    double r2 = x * x + y * y, pull = 0.03125 / (r2 * __builtin_sqrt(r2));
    vx -= x * pull;
    vy -= y * pull;
    x += vx * 0.03125;
    y += vy * 0.03125;
  }
  out[gid] = (uint32_t)(int32_t)(x * 1024.0) + i;
}
