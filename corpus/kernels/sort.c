/* Scratch memory: each work-item keeps its 24 largest values in order, in an array of its own. */
#include "kernel.h"

#define KEPT 24

KERNEL(sort) {
  volatile uint32_t kept[KEPT];
  for (uint32_t k = 0; k < KEPT; k++)
    kept[k] = 0;
  LOOP for (uint32_t i = 0; i < n_iter; i++) {
    uint32_t value = in[(gid * 5 + i) & IN_MASK], k = 0;
    LOOP for (; k < KEPT && kept[k] < value; k++)
      if (k > 0)
        kept[k - 1] = kept[k];
    if (k > 0)
      kept[k - 1] = value;
  }
  out[gid] = kept[0] ^ kept[gid % KEPT];
}
