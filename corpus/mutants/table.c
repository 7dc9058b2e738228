/* An array in scratch memory, indexed by data. */
#include "device.h"

KERNEL table(GLOBAL const uint32_t *in, GLOBAL uint32_t *out) {
  struct {
    uint32_t key;
    uint16_t low, high;
  } slots[16];
  uint32_t seed = in[INDEX];
  ROLLED for (uint32_t k = 0; k < 16; k++) {
    slots[k].key = seed * (2 * k + 1);
    slots[k].low = k;
    slots[k].high = seed >> k;
  }
  slots[seed % 16].low += 100;
  uint32_t next = slots[seed >> 28].key >> 28;
  out[INDEX] = slots[next].key ^ slots[next].low * slots[seed >> 8 & 15].high;
}
