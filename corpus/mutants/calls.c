/* A call within a call, with a frame and values that live across it. */
#include "device.h"

static __attribute__((noinline)) uint32_t mix(uint32_t a, uint32_t b) { return (a ^ b >> 7) * 0x9e3779b1u + b; }

static __attribute__((noinline)) uint32_t twice(uint32_t a, uint32_t b) { return mix(mix(a, b), a) - b; }

KERNEL calls(GLOBAL const uint32_t *in, GLOBAL uint32_t *out, uint32_t salt) {
  uint32_t value = in[INDEX];
  out[INDEX] = value & 1 ? twice(value, salt) + value : value / 2;
}
