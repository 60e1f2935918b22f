/* A hash index over items that the caller stores and numbers. It holds only hashes and ids, so
 * the caller compares the keys:
 *
 *     ID_TABLE_CANDIDATES (slot, &table, hash)
 *         if (slot->hash == hash && same(items[slot->id], key))
 *             return slot->id;
 *     id_table_add(&table, hash, new_id);
 *
 * Id 0 marks an empty slot. All zeroes is an empty table. Not thread-safe. */
#pragma once

#include "lib/base/compiler.h"

struct id_slot {
    uint32_t hash, id;
};

struct id_table {
    struct id_slot *slots;
    size_t mask, count;
};

/* A table hash for keys that fit in 64 bits. */
static inline uint32_t hash_number(uint64_t key)
{
    return (uint32_t)(((key ^ key >> 29) * 0x9e3779b97f4a7c15U) >> 32);
}

static inline const struct id_slot *id_table_slot(const struct id_table *table, size_t position)
{
    return table->slots ? &table->slots[position & table->mask] : nullptr;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `slot` is declared here */
#define ID_TABLE_CANDIDATES(slot, table, hash)                                                     \
    for (const struct id_slot *slot = id_table_slot(table, hash); slot && slot->id;                \
         slot = id_table_slot(table, (size_t)(slot - (table)->slots) + 1))
/* NOLINTEND(bugprone-macro-parentheses) */

void id_table_add(struct id_table *table, uint32_t hash, uint32_t id);
void id_table_deinit(struct id_table *table);
