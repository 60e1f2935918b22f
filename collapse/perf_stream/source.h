/* One stream of records: unpacking it, and passing it on to the replay in time order. */
#pragma once

#include <stdatomic.h>

#include "collapse/perf_stream/replay.h"

/* What all the sources of a stream share. */
struct intake {
    struct replay replay;
    struct naming_pool pool;
    bool is_live;
    bool has_our_clock;  /* it is live, and stamped by clock_now() */
    uint64_t hold_after; /* later records wait */
    char *command;

    /* Since the stream began. Losses are reported as they happen, and by newer perfs again in sum.
     */
    _Atomic uint64_t samples, lost_as_it_ran, lost_in_sum;
    uint64_t throttles, damaged_records; /* in this window */
};

/* One sequence of bytes, which may be cut anywhere. All zeroes is one of bare records. */
struct strand {
    struct perf_framer framer, unpacked_framer;
    struct ZSTD_DCtx_s *unpacker;
    uint64_t newest; /* the latest time that has arrived */
};

void strand_deinit(struct strand *strand);

struct source {
    struct intake *intake;
    struct description description;
    struct event_uses uses;
    const struct unwind_cpu *cpu;
    struct strand strand;
    struct buffer unpacked, trimmed;
    struct slice lasting; /* bytes that outlive the source's queue, and so need no copy */

    struct queue queue;
    uint64_t round_end; /* the strand's newest time at the end of the last round */
    bool has_rounds, in_round;
    uint64_t checked, newest_when_checked; /* by source_replay_quiet() */
    bool has_failed;
};

NEVER_NULL struct source *source_new(struct intake *intake);
void source_free(struct source *source);

[[nodiscard]] struct error *source_feed(struct source *source, struct slice bytes);

/* The same for records that are kept apart from the source's own strand. */
[[nodiscard]] struct error *source_feed_strand(struct source *source, struct strand *strand,
                                               struct slice bytes);

/* Replays the waiting records up to a time, and says whether there were any. */
bool source_replay(struct source *source, uint64_t until);

/* The same for the records that have waited so long that nothing older can still be on its way. */
bool source_replay_quiet(struct source *source);

/* For the reader of files, which describes its source by hand. Makes the source if it is new. */
struct perf_stream;
struct source *perf_stream_source(struct perf_stream *stream, unsigned number);
