/* A log of namings, with a hash table over it. */
#include "lib/cflame/spans_names.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "lib/format/measureme.h"

static uint32_t ids_left(const struct spans_names *names)
{
    return MEASUREME_LAST_USER_ID - names->interned - names->reserved;
}

static bool add_naming(struct spans_names *names, cflame_string first, uint32_t count,
                       const char *text)
{
    if (names->naming_count == names->naming_room) {
        uint32_t room = names->naming_room ? 2 * names->naming_room : 64;
        void *grown = room > names->naming_room
                          ? realloc(names->namings, room * sizeof *names->namings)
                          : nullptr;
        if (!grown)
            return false;
        names->namings = grown;
        names->naming_room = room;
    }
    char *copy = strdup(text);
    if (copy)
        names->namings[names->naming_count++] = (struct spans_naming){first, count, copy};
    return copy != nullptr;
}

/* Returns the slot that holds `text`, or the empty one where it belongs. */
static uint32_t *find_slot(const struct spans_names *names, const char *text)
{
    uint32_t hash = 2166136261u; /* FNV-1a */
    for (const char *at = text; *at; at++)
        hash = (hash ^ (unsigned char)*at) * 16777619u;
    for (;; hash++) {
        uint32_t *slot = &names->slots[hash & (names->slot_count - 1)];
        if (!*slot || strcmp(names->namings[*slot - 1].text, text) == 0)
            return slot;
    }
}

static bool grow_slots(struct spans_names *names)
{
    uint32_t *old = names->slots, old_count = names->slot_count;
    uint32_t count = old_count ? 2 * old_count : 128;
    uint32_t *slots = calloc(count, sizeof *slots);
    if (!slots)
        return false;
    names->slots = slots;
    names->slot_count = count;
    for (uint32_t i = 0; i < old_count; i++)
        if (old[i])
            *find_slot(names, names->namings[old[i] - 1].text) = old[i];
    free(old);
    return true;
}

cflame_string spans_names_intern(struct spans_names *names, const struct spans_text *text)
{
    if (names->interned >= names->slot_count / 2 && !grow_slots(names))
        return 0;
    uint32_t *slot = find_slot(names, text->bytes);
    if (!*slot) {
        cflame_string id = MEASUREME_LAST_USER_ID - names->interned;
        if (!ids_left(names) || !add_naming(names, id, 1, text->bytes))
            return 0;
        names->interned++;
        *slot = names->naming_count;
    }
    return names->namings[*slot - 1].first;
}

cflame_string spans_names_reserve(struct spans_names *names, uint32_t count)
{
    if (count == 0 || count > ids_left(names))
        return 0;
    names->reserved += count;
    return names->reserved - count + 1;
}

int spans_names_assign(struct spans_names *names, cflame_string first, uint32_t count,
                       const struct spans_text *text)
{
    if (first == 0 || (uint64_t)first + count - 1 > names->reserved)
        return EINVAL;
    return add_naming(names, first, count, text->bytes) ? 0 : ENOMEM;
}
