/* Waves that reach a barrier at different times, and then read each other's results. */
#include "device.h"

KERNEL neighbours(GLOBAL const uint32_t *in, GLOBAL uint32_t *out, uint8_t rounds) {
  SHARED uint32_t cells[GROUP];
  uint32_t own = in[INDEX];
  ROLLED for (uint32_t round = 0; round < rounds % 4u; round++) {
    ROLLED for (uint32_t k = 0; k <= ITEM(x) / 32; k++)
      own = own * 5 + (own >> 13);
    cells[ITEM(x)] = own;
    barrier();
    ROLLED for (uint32_t k = ITEM(x) / 32; k < GROUP / 32; k++)
      own ^= cells[(ITEM(x) + 33 * k + 64) % GROUP] >> k;
    barrier();
  }
  out[INDEX] = own;
}
