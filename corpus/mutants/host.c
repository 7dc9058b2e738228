/* Lets the host run one work-group at a time, with a thread for each work-item. */
#include <pthread.h>

#include "device.h"

_Thread_local struct Axes item;
struct Axes group_id, group_size;
static pthread_barrier_t meeting;

void begin_group(uint32_t x, uint32_t y, uint32_t width, uint32_t height) {
  group_id = (struct Axes){x, y};
  group_size = (struct Axes){width, height};
  pthread_barrier_init(&meeting, 0, width * height);
}

void end_group(void) { pthread_barrier_destroy(&meeting); }

void begin_item(uint32_t x, uint32_t y) { item = (struct Axes){x, y}; }

void barrier(void) { pthread_barrier_wait(&meeting); }
