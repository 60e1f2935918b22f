/* The frames behind each of a pprof file's locations, made when a sample first needs them. */
#pragma once

#include "collapse/pprof/source.h"
#include "lib/profile/names.h"

/* Finds the entries of one of the file's tables by their ids, which may be any numbers. */
struct pprof_index {
    struct id_table positions; /* in the table, from 1 */
    ARRAY(uint64_t) ids;
};

struct pprof_frames {
    size_t first, count; /* in `frames`, outermost first */
};

struct pprof_locations {
    struct pprof_source *source;
    struct pprof_index mappings, functions, locations;
    struct pprof_frames *known; /* by position; `first` is 0 until they are made */
    struct frame *named;        /* by a function's position; `name` is 0 until it is tidied */
    frame_list frames;
};

void pprof_locations_init(struct pprof_locations *locations, struct pprof_source *source);
void pprof_locations_deinit(struct pprof_locations *locations);

/* A bad id is noted in the source, and gives no frames. */
struct pprof_frames pprof_locations_find(struct pprof_locations *locations, uint64_t id);
