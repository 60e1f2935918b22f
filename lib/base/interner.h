/* Numbers distinct byte strings 1, 2, 3... in the order first seen; the empty string is 0. An array
 * indexed by these ids makes it a map, from text or from any struct without padding.
 * All zeroes is an empty interner. Not thread-safe. */
#pragma once

#include "lib/base/arena.h"
#include "lib/base/id_table.h"
#include "lib/base/memory.h"

struct interner {
    struct arena arena;
    struct id_table index;
    ARRAY(struct slice) keys; /* id - 1 to key */
};

/* The bytes of an object, as a key. */
#define KEY_OF(object) ((struct slice){(const char *)&(object), sizeof(object)})

/* Returns the id of `key`, copying it if it is new. */
uint32_t interner_add(struct interner *interner, struct slice key);

/* Returns the id of `key`, or 0 if it was never added. */
uint32_t interner_find(const struct interner *interner, struct slice key);

/* The key is aligned to 8 bytes, is followed by a NUL, and lives as long as the interner. */
static inline struct slice interner_key(const struct interner *interner, uint32_t id)
{
    return id ? interner->keys.items[id - 1] : SLICE("");
}

/* One more than the highest id. */
static inline uint32_t interner_count(const struct interner *interner)
{
    return (uint32_t)interner->keys.count + 1;
}

void interner_deinit(struct interner *interner);
