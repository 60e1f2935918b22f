/* Distinct byte strings, stored once and numbered. */
#include "lib/base/interner.h"

#include "lib/base/hash.h"

static uint32_t find(const struct interner *interner, struct slice key, uint32_t hash)
{
    ID_TABLE_CANDIDATES (slot, &interner->index, hash)
        if (slot->hash == hash && slice_equal(interner_key(interner, slot->id), key))
            return slot->id;
    return 0;
}

uint32_t interner_find(const struct interner *interner, struct slice key)
{
    return key.size ? find(interner, key, hash_bytes(key)) : 0;
}

uint32_t interner_add(struct interner *interner, struct slice key)
{
    if (key.size == 0)
        return 0;
    uint32_t hash = hash_bytes(key);
    uint32_t id = find(interner, key, hash);
    if (id)
        return id;
    id = interner_count(interner);
    if (id == UINT32_MAX)
        memory_exhausted();
    ARRAY_PUSH(&interner->keys, arena_copy(&interner->arena, key));
    id_table_add(&interner->index, hash, id);
    return id;
}

void interner_deinit(struct interner *interner)
{
    arena_deinit(&interner->arena);
    id_table_deinit(&interner->index);
    ARRAY_FREE(&interner->keys);
}
