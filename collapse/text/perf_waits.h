/* Blocked time from `perf script --show-switch-events`. Records must come in order. */
#pragma once

#include "collapse/off_cpu.h"
#include "collapse/text/perf_lane.h"

struct waiter {
    struct off_cpu state;
    struct moment root; /* the thread with an empty stack */
};

/* Set `lane`, which collects the waits, and zero the rest. */
struct perf_waits {
    struct perf_lane *lane;
    struct interner tids;
    ARRAY(struct waiter) waiters; /* by id in `tids` */
    uint64_t last_time;
    bool saw_switch;
};

/* Takes note of a sample. Returns true if it only gave the stack of a wait, and has no weight. */
bool perf_waits_take_sample(struct perf_waits *waits, const struct perf_sample *sample,
                            const struct perf_measure *measure);

/* `record` is what follows "PERF_RECORD_". */
void perf_waits_take_record(struct perf_waits *waits, const struct perf_header *header,
                            struct slice record);

/* Ends the waits that are still going on, and adds them all to `profile`, which is in nanoseconds.
 */
[[nodiscard]] struct error *perf_waits_finish(struct perf_waits *waits, struct profile *profile);

void perf_waits_deinit(struct perf_waits *waits);
