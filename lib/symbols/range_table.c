/* Address ranges, sorted for look-up. */
#include "lib/symbols/range_table.h"

enum {
    DIGIT_BITS = 8,
    DIGITS = 1 << DIGIT_BITS
};

static void sort_by_digit(const struct range *from, struct range *to, size_t count, unsigned shift)
{
    size_t places[DIGITS] = {0};
    for (size_t i = 0; i < count; i++)
        places[(from[i].start >> shift) % DIGITS]++;
    for (size_t digit = 0, place = 0; digit < DIGITS; digit++) {
        size_t size = places[digit];
        places[digit] = place;
        place += size;
    }
    for (size_t i = 0; i < count; i++)
        to[places[(from[i].start >> shift) % DIGITS]++] = from[i];
}

/* A radix sort, because it is stable and because qsort() would be most of the time that it takes to
 * get the first name out of a large program. Only the bits that vary need a pass. */
static void sort_by_start(range_table *table, uint64_t varying_bits)
{
    struct range *spare = memory_new(table->count, sizeof *spare);
    while (varying_bits) {
        unsigned shift = (unsigned)__builtin_ctzll(varying_bits);
        varying_bits &= ~((uint64_t)(DIGITS - 1) << shift);
        struct range *sorted = spare;
        sort_by_digit(table->items, sorted, table->count, shift);
        spare = table->items;
        table->items = sorted;
    }
    table->capacity = table->count;
    free(spare);
}

void range_table_sort(range_table *table)
{
    uint64_t varying_bits = 0;
    bool in_order = true;
    for (size_t i = 1; i < table->count; i++) {
        varying_bits |= table->items[i - 1].start ^ table->items[i].start;
        in_order &= table->items[i - 1].start <= table->items[i].start;
    }
    if (!in_order)
        sort_by_start(table, varying_bits);

    uint64_t reach = 0;
    for (size_t i = 0; i < table->count; i++)
        table->items[i].reach = reach = MAX(reach, table->items[i].end);
}

const struct range *range_table_before(const range_table *table, uint64_t address)
{
    size_t low = 0, high = table->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (table->items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &table->items[low - 1] : nullptr;
}

const struct range *range_table_find(const range_table *table, uint64_t address)
{
    const struct range *range = range_table_before(table, address);
    if (!range || range->reach <= address)
        return nullptr;
    while (range->end <= address)
        range--;
    return range;
}

const struct range *range_table_twin(const range_table *table, const struct range *range,
                                     uint64_t address)
{
    for (size_t i = (size_t)(range - table->items); i-- && table->items[i].start == range->start;)
        if (table->items[i].end > address)
            return &table->items[i];
    return nullptr;
}
