/* More live values than registers. */
#include "device.h"

FEW_REGISTERS KERNEL spill(GLOBAL const volatile uint32_t *in, GLOBAL uint32_t *out) {
  uint32_t values[36], hash = 0;
  UNROLLED for (uint32_t k = 0; k < 36; k++)
    values[k] = in[(uint64_t)INDEX + k];
  UNROLLED for (uint32_t k = 36; k-- > 0;)
    hash = (hash << 5 | hash >> 27) + values[k];
  out[INDEX] = hash;
}
