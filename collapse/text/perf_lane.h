/* One event's samples from `perf script` output. Which event to keep is known only once all have
 * been seen, so each has a profile of its own until then. */
#pragma once

#include "collapse/text/perf_frames.h"
#include "collapse/text/perf_header.h"

struct perf_sample {
    struct perf_header header;
    struct slice chain; /* whole lines of the parser's block; may be empty */
    bool is_cut;        /* the input ended before its outer callers */
};

/* What a thread's last sample has taught about its next one. */
struct recent_task {
    node_id root;
    uint64_t block_offset; /* of the block that `trail` points into */
    struct chain_trail trail;
};

struct perf_lane {
    struct profile profile;
    struct perf_frames frames;
    struct frame_cache tasks;       /* a root and a thread, by the header's text */
    struct recent_task recent[256]; /* by a hash of that text */
    uint64_t first_offset;          /* in the input */
    uint64_t samples;
    uint64_t first_time, last_time;
    bool is_ignored; /* --event-filter rules it out, so its samples are only counted */
    bool has_periods;
    bool lacks_chains;
};

struct perf_lane *perf_lane_new(struct text_parser *parser);

/* Takes nullptr too. */
void perf_lane_free(struct perf_lane *lane);

/* Adds the sample's stack to the lane's tree, and returns it with its time and thread. Counting it
 * is left to the caller. `measure` may point into an earlier header with the same text. */
struct moment perf_lane_locate(struct perf_lane *lane, const struct perf_sample *sample,
                               const struct perf_measure *measure);
