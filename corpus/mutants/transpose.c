/* A grid of two dimensions, with tiles of 16 x 8 that hang over the edges. */
#include "device.h"

KERNEL transpose(GLOBAL const uint16_t *in, GLOBAL uint16_t *out, uint32_t width, uint32_t height) {
  SHARED uint16_t tile[8][17];
  uint32_t left = GROUP_ID(x) * 16, top = GROUP_ID(y) * 8, x = ITEM(x) % 16, y = ITEM(y) % 8;
  if (left + x < width && top + y < height)
    tile[y][x] = in[(top + y) * width + left + x];
  barrier();
  uint32_t column = (y * 16 + x) / 8, row = x % 8;
  if (left + column < width && top + row < height)
    out[(left + column) * height + top + row] = tile[row][column];
}
