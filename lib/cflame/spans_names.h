/* The names that a process has made. They outlive recordings, and each recording writes them all.
 * Their ids are measureme's virtual ones. The caller locks. */
#pragma once

#include "lib/cflame/spans_text.h"

struct spans_naming {
    cflame_string first;
    uint32_t count;
    char *text;
};

/* Starts as zeros, and is never freed. */
struct spans_names {
    struct spans_naming *namings; /* in the order that they were made */
    uint32_t naming_count, naming_room;
    uint32_t *slots; /* a hash table of the interned namings, numbered from 1 */
    uint32_t slot_count;
    uint32_t interned; /* these ids count down from the last */
    uint32_t reserved; /* and these up from 1 */
};

/* As cflame_intern(), cflame_reserve() and cflame_name(). */
cflame_string spans_names_intern(struct spans_names *names, const struct spans_text *text);
cflame_string spans_names_reserve(struct spans_names *names, uint32_t count);
int spans_names_assign(struct spans_names *names, cflame_string first, uint32_t count,
                       const struct spans_text *text);
