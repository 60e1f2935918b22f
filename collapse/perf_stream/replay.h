/* Acting on the kernel's records in time order: following tasks and mappings, and counting samples
 * and blocked time into the current window. */
#pragma once

#include "collapse/perf_stream/description.h"
#include "collapse/perf_stream/queue.h"
#include "collapse/perf_stream/selection.h"
#include "collapse/perf_stream/window.h"

struct replay {
    struct images images;
    struct tasks tasks;
    struct selection selection;
    struct window window;
    struct stack stack; /* room for the sample at hand */

    uint64_t from, until;  /* samples outside are dropped */
    int32_t awaited_exec;  /* a process whose samples are dropped so far, or 0 */
    uint64_t start, now;   /* of the window, and of the latest record; 0 before the first */
    uint64_t clock_offset; /* to nanoseconds since 1970; 0 if unknown */
    uint64_t least_offset; /* what that is at least; 0 if unknown */
    uint64_t written;      /* the recording was over by then, since 1970 */
    bool is_local;         /* it was made on this machine */

    struct interner counter_ids; /* of events that are read along with another's samples */
    ARRAY(uint64_t) counter_values;

    /* In this window: */
    uint64_t without_callers, not_unwound; /* samples */
};

/* Where a record came from. */
struct origin {
    const struct description *description;
    const struct event_uses *uses;
    const struct unwind_cpu *cpu;
};

/* `replay` must not move. */
void replay_init(struct replay *replay, const struct symbol_options *options,
                 struct profile_detail detail, struct selection selection);
void replay_deinit(struct replay *replay);

void replay_record(struct replay *replay, const struct origin *origin,
                   const struct queued_record *record);

/* Counts what is still open at the end of the window: waits, and samples without their user half.
 */
void replay_close_window(struct replay *replay, uint64_t end);

/* Drops the window, which must have been exported, and opens the next at `start`. */
void replay_next_window(struct replay *replay, uint64_t start);
