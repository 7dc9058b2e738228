/* A divergent loop with integer division, and a switch. */
#include "device.h"

KERNEL divisors(GLOBAL const uint32_t *in, GLOBAL uint32_t *out) {
  uint32_t word = in[INDEX], a = word & 0xfff, b = word >> 20, steps = 0;
  ROLLED for (; b != 0; steps++) {
    uint32_t rest = a % b;
    a = b;
    b = rest;
  }
  switch (steps % 4) {
  case 0:
    out[INDEX] = a + __builtin_popcount(word);
    break;
  case 1:
    out[INDEX] = a << 8 | steps;
    break;
  case 2:
    out[INDEX] ^= word / 7;
  }
}
