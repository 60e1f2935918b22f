/* Address ranges, which may nest or overlap, each with a value. Add them all, sort once, then look
 * up from any thread. All zeroes is an empty table. */
#pragma once

#include "lib/base/memory.h"

struct range {
    uint64_t start, end;
    uint64_t reach; /* the highest end of this range and all before it */
    uint64_t value;
};

typedef ARRAY(struct range) range_table;

static inline void range_table_add(range_table *table, uint64_t start, uint64_t end, uint64_t value)
{
    if (start < end)
        ARRAY_PUSH(table, (struct range){.start = start, .end = end, .value = value});
}

/* By start; ranges that start together stay in the order in which they were added. */
void range_table_sort(range_table *table);

/* The last range that starts at or before `address`, wherever it ends; nullptr if there is none. */
const struct range *range_table_before(const range_table *table, uint64_t address);

/* The last range that holds `address`, so the innermost; nullptr if there is none. */
const struct range *range_table_find(const range_table *table, uint64_t address);

/* The last range before `range` that has the same start and holds `address` too, or nullptr. */
const struct range *range_table_twin(const range_table *table, const struct range *range,
                                     uint64_t address);
