/* The code that one process has mapped. The kernel reports no unmapping, so a range stays until
 * another covers it. All zeroes is an empty address space. */
#pragma once

#include "collapse/perf_stream/image.h"

struct mapping {
    uint64_t start, end;
    uint64_t offset;     /* in the file, of `start` */
    struct image *image; /* nullptr for generated code */
};

typedef ARRAY(struct mapping) maps; /* in order, and without overlaps */

/* Replaces whatever was in the mapping's range, and retains its image. */
void maps_add(maps *space, struct mapping mapping);

void maps_remove(maps *space, uint64_t start, uint64_t end);

/* Returns nullptr if there is no code there. The result is valid until the next change. */
const struct mapping *maps_find(const maps *space, uint64_t address);

/* `into` must be empty. */
void maps_copy(maps *into, const maps *from);

void maps_clear(maps *space);
