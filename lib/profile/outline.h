/* A profile's call tree laid out for writing: one array in depth-first order, with siblings in
 * catalog order and those with the same catalog entry merged.
 *
 * Row 0 is the root. A row's first child, if it has one, is the next row, and its next sibling is
 * row `end`:
 *
 *     for (uint32_t child = row + 1; child < rows[row].end; child = rows[child].end)
 */
#pragma once

#include "lib/profile/catalog.h"

struct outline_row {
    uint32_t entry; /* in the catalog */
    uint32_t parent;
    uint32_t end; /* just past the last of its descendants */
    uint32_t depth;
    struct tally self;
};

struct outline {
    struct outline_row *rows;
    uint32_t count;
    struct tally *baseline; /* by row; nullptr unless the profile is a differential */
    uint32_t *row_of;       /* by node id; nullptr unless the profile has a timeline */
};

void outline_init(struct outline *outline, const struct profile *profile,
                  const struct catalog *catalog);
void outline_deinit(struct outline *outline);
