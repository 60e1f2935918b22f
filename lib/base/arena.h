/* Many small allocations that never move and are freed together. All zeroes is an empty arena.
 * Not thread-safe. */
#pragma once

#include "lib/base/slice.h"

struct arena {
    struct arena_chunk *chunks;
    char *next;
    size_t room;
    size_t reserved; /* bytes in all chunks */
};

/* Uninitialised memory, aligned to 8 bytes. */
NEVER_NULL void *arena_allocate(struct arena *arena, size_t size);

/* The copy is followed by a NUL, so its `data` is also a C string. */
struct slice arena_copy(struct arena *arena, struct slice bytes);

void arena_deinit(struct arena *arena);
