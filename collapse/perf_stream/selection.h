/* What becomes of the samples of each event. It is decided before the first of them, so that those
 * which are left out cost nothing. */
#pragma once

#include "collapse/events.h"
#include "collapse/perf_stream/description.h"

struct selection {
    const char *filter;
    bool wants_wall_clock;

    bool is_wall_clock; /* it is wanted, and the recording has what it takes */
    uint32_t frequency;
    struct interner names;
    ARRAY(struct recorded_event) events; /* of all sources, by name - 1 */
};

enum {
    USE_NOTHING = -1,        /* perf's dummy event, which only brings other records */
    USE_BLOCKING_STACK = -2, /* it says where a thread left the CPU */
};

/* For each event of one source: its index in the selection, or one of the above. */
struct event_uses {
    ARRAY(int) by_event;
};

/* Decides on the events that `description` has gained. */
[[nodiscard]] struct error *selection_extend(struct selection *selection,
                                             struct description *description,
                                             struct event_uses *uses);

/* Sets the facts about the event, notes what was left out, and starts counting that afresh. */
void selection_describe(struct selection *selection, struct profile *profile);

void selection_deinit(struct selection *selection);
