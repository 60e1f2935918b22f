/* The code that one process has mapped. */
#include "collapse/perf_stream/maps.h"

static size_t first_ending_after(const maps *space, uint64_t address)
{
    size_t low = 0, high = space->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (space->items[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct mapping *maps_find(const maps *space, uint64_t address)
{
    size_t index = first_ending_after(space, address);
    return index < space->count && space->items[index].start <= address ? &space->items[index]
                                                                        : nullptr;
}

static void insert(maps *space, size_t index, struct mapping mapping)
{
    ARRAY_RESERVE(space, space->count + 1);
    memmove(space->items + index + 1, space->items + index,
            (space->count++ - index) * sizeof mapping);
    space->items[index] = mapping;
    image_retain(mapping.image);
}

/* Makes sure that no mapping spans `address`, and returns the index of the first one from there. */
static size_t split_at(maps *space, uint64_t address)
{
    size_t index = first_ending_after(space, address);
    if (index == space->count || space->items[index].start >= address)
        return index;
    struct mapping upper = space->items[index];
    upper.offset += address - upper.start;
    upper.start = space->items[index].end = address;
    insert(space, index + 1, upper);
    return index + 1;
}

void maps_remove(maps *space, uint64_t start, uint64_t end)
{
    if (start >= end)
        return;
    size_t first = split_at(space, start), last = split_at(space, end);
    if (first == last)
        return;
    for (size_t i = first; i < last; i++)
        image_release(space->items[i].image);
    memmove(space->items + first, space->items + last,
            (space->count - last) * sizeof *space->items);
    space->count -= last - first;
}

void maps_add(maps *space, struct mapping mapping)
{
    if (mapping.start >= mapping.end)
        return;
    maps_remove(space, mapping.start, mapping.end);
    insert(space, first_ending_after(space, mapping.start), mapping);
}

void maps_copy(maps *into, const maps *from)
{
    for (size_t i = 0; i < from->count; i++)
        insert(into, i, from->items[i]);
}

void maps_clear(maps *space)
{
    for (size_t i = 0; i < space->count; i++)
        image_release(space->items[i].image);
    ARRAY_FREE(space);
}
