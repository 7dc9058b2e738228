/* A short body over a large grid: bytes in and halves out, under a ragged exec mask.
 * out[] holds one word per work-item. */
#include "kernel.h"

KERNEL(stream) {
  const uint8_t *bytes = (const uint8_t *)in;
  uint16_t *halves = (uint16_t *)out;
  uint32_t a = bytes[(gid * 3) & (4 * IN_WORDS - 1)], b = bytes[(gid + n_iter) & (4 * IN_WORDS - 1)];
  if (a > 40)
    halves[2 * gid + (b & 1)] = a * b + n_iter;
}
