/* Makes perf's pipe stream small enough to queue or save.
 *
 * A sample takes the full size of the stack copy however little of it is used. The trimmed stream
 * holds only the used part, and perf reads it as it would the original. */
#pragma once

#include "lib/format/perf_records.h"

struct perf_trimmer {
    struct perf_framer framer;
    struct perf_events events;
    bool ready; /* perf has said that it is recording (PERF_KIND_FINISHED_INIT) */
};

void perf_trimmer_init(struct perf_trimmer *trimmer);

/* Takes the next bytes of the stream, cut anywhere, and appends to `out` what they complete. */
[[nodiscard]] struct error *perf_trimmer_feed(struct perf_trimmer *trimmer, struct slice bytes,
                                              struct buffer *out);

void perf_trimmer_deinit(struct perf_trimmer *trimmer);
