/* A bump allocator over chunks that grow with use. */
#include "lib/base/arena.h"

#include "lib/base/memory.h"

enum {
    SMALLEST_CHUNK = 4 << 10,
    LARGEST_CHUNK = 512 << 10,
};

struct arena_chunk {
    struct arena_chunk *older;
    uint64_t bytes[];
};

static void add_chunk(struct arena *arena, size_t needed)
{
    size_t size = MAX(needed, MIN(MAX(arena->reserved, SMALLEST_CHUNK), LARGEST_CHUNK));
    struct arena_chunk *chunk = memory_new(1, sizeof *chunk + size);
    chunk->older = arena->chunks;
    *arena = (struct arena){chunk, (char *)chunk->bytes, size, arena->reserved + size};
}

void *arena_allocate(struct arena *arena, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    if (size > arena->room || !arena->next)
        add_chunk(arena, size);
    char *block = arena->next;
    arena->next += size;
    arena->room -= size;
    return block;
}

struct slice arena_copy(struct arena *arena, struct slice bytes)
{
    char *copy = arena_allocate(arena, bytes.size + 1);
    if (bytes.size)
        memcpy(copy, bytes.data, bytes.size);
    copy[bytes.size] = '\0';
    return (struct slice){copy, bytes.size};
}

void arena_deinit(struct arena *arena)
{
    while (arena->chunks) {
        struct arena_chunk *older = arena->chunks->older;
        free(arena->chunks);
        arena->chunks = older;
    }
    *arena = (struct arena){0};
}
