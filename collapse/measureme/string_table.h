/* Looking up the strings of a measureme file. */
#pragma once

#include "collapse/measureme/pages.h"
#include "lib/base/id_table.h"

/* It borrows from the pages. */
struct string_table {
    struct slice strings, index;
    size_t id_size;
    struct id_table mappings;    /* numbers those in `index` from 1 */
    ARRAY(struct slice) waiting; /* the rest of each string whose reference is being followed */
};

void string_table_init(struct string_table *table, const struct pages *pages);
void string_table_deinit(struct string_table *table);

/* Returns the same number for all ids of one string, and 0 for an id that has no string. */
uint64_t string_table_address(const struct string_table *table, uint64_t id);

enum string_part {
    STRING_LABEL, /* up to the first argument */
    STRING_WHOLE,
};

/* Sets `text` to the string at `address`, with its references followed. It is empty if that string,
 * or one that it refers to, is not there. */
[[nodiscard]] struct error *string_table_text(struct string_table *table, uint64_t address,
                                              enum string_part part, struct buffer *text);
