/* Open addressing with linear probing, at most half full. */
#include "lib/base/id_table.h"

#include "lib/base/memory.h"

static void place(struct id_table *table, struct id_slot slot)
{
    size_t position = slot.hash & table->mask;
    while (table->slots[position].id)
        position = (position + 1) & table->mask;
    table->slots[position] = slot;
}

static void grow(struct id_table *table)
{
    struct id_slot *old = table->slots;
    size_t old_size = old ? table->mask + 1 : 0;
    size_t size = MAX(old_size * 2, 64);
    table->slots = memory_new(size, sizeof *table->slots);
    /* Unlike calloc(), this takes one page fault for each page, not one to read and one to write.
     */
    memset(table->slots, 0, size * sizeof *table->slots);
    table->mask = size - 1;
    for (size_t i = 0; i < old_size; i++)
        if (old[i].id)
            place(table, old[i]);
    free(old);
}

void id_table_add(struct id_table *table, uint32_t hash, uint32_t id)
{
    if (!table->slots || table->count * 2 > table->mask)
        grow(table);
    place(table, (struct id_slot){hash, id});
    table->count++;
}

void id_table_deinit(struct id_table *table)
{
    free(table->slots);
    *table = (struct id_table){0};
}
