/* Arguments of each width, a struct by value, and a pointer that may be null. */
#include "device.h"

struct Range {
  uint32_t low, high, step;
};

KERNEL arguments(int8_t bias, GLOBAL uint64_t *out, uint16_t factor, uint64_t base, struct Range range,
                 GLOBAL const int16_t *extra, uint8_t shift) {
  uint32_t value = INDEX * range.step + bias;
  value = value < range.low ? range.low : value > range.high ? range.high : value;
  uint64_t result = base + ((uint64_t)value * factor << shift % 64);
  if (extra)
    result -= extra[INDEX];
  out[INDEX] = result;
}
