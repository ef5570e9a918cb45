// The memory beyond the module's own: first the table, and then room for the job in hand.

#pragma once
#include "board.h"

enum { PAGE = 1 << 16 };

extern uint8_t __heap_base[];
static uint32_t table_bytes, used_bytes;

static uint8_t *heap(void) { return (uint8_t *)(((uintptr_t)__heap_base + 63) & ~63); }

// Returns null if memory cannot grow so far.
static void *allocate(uint32_t bytes) {
  uint8_t *start = heap() + used_bytes;
  uint64_t pages = ((uint64_t)(uintptr_t)start + bytes + PAGE) / PAGE;
  uint32_t owned = __builtin_wasm_memory_size(0);
  if (pages > owned && (int)__builtin_wasm_memory_grow(0, pages - owned) < 0) return 0;
  used_bytes += (bytes + 7) & ~7;
  return start;
}

// Room for a new job, in place of the last one's.
EXPORT void *reserve(uint32_t bytes) {
  used_bytes = table_bytes;
  return allocate(bytes);
}
