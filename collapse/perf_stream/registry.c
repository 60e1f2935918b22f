/* Objects by number. */
#include "collapse/perf_stream/registry.h"

/* Sets `*position` to where the key is, or would go. */
static bool locate(const registry *entries, uint32_t key, size_t *position)
{
    size_t low = 0, high = entries->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (entries->items[middle].key < key)
            low = middle + 1;
        else
            high = middle;
    }
    *position = low;
    return low < entries->count && entries->items[low].key == key;
}

void *registry_find(const registry *entries, uint32_t key)
{
    size_t position;
    return locate(entries, key, &position) ? entries->items[position].object : nullptr;
}

void registry_put(registry *entries, uint32_t key, void *object)
{
    size_t position;
    if (!locate(entries, key, &position)) {
        ARRAY_RESERVE(entries, entries->count + 1);
        struct registry_entry *entry = entries->items + position;
        memmove(entry + 1, entry, (entries->count++ - position) * sizeof *entry);
    }
    entries->items[position] = (struct registry_entry){key, object};
}

void registry_remove(registry *entries, uint32_t key, const void *object)
{
    size_t position;
    if (locate(entries, key, &position) && entries->items[position].object == object) {
        struct registry_entry *entry = entries->items + position;
        memmove(entry, entry + 1, (--entries->count - position) * sizeof *entry);
    }
}
