/* Counting the records of `perf script` output, and choosing among their events. */
#pragma once

#include "collapse/text/perf_waits.h"

struct perf_parser {
    struct text_parser base;
    struct interner events;
    ARRAY(struct perf_lane *) lanes; /* by id in `events` */
    struct perf_waits waits;
    uint64_t lost, side_records;

    /* The block's last sample from its period on, which is often the same for the next: */
    struct slice rest;
    struct perf_measure measure;
    struct perf_lane *lane; /* nullptr at the start of a block */
};

/* Takes PERF_RECORD_ lines too. */
void perf_add_record(struct perf_parser *parser, const struct perf_sample *sample);

/* For a struct text_format. perf_settle() leaves each parser's share of the chosen event in that
 * parser's profile. */
[[nodiscard]] struct error *perf_settle(struct text_parser **parsers, unsigned count,
                                        struct profile *summary);
void perf_parser_deinit(struct text_parser *base);
