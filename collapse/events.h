/* Choosing among the events of a perf recording, whose weights cannot be added together.
 *
 * Names are as perf prints them: "cycles:P", "cpu-clock/freq=499/", "cpu_core/cycles/u",
 * "sched:sched_switch". */
#pragma once

#include "lib/profile/profile.h"

struct recorded_event {
    struct slice name;
    uint64_t samples; /* only events_describe() needs this */
    bool kept;
};

/* The name without its PMU, terms and modifiers: "cycles" for "cpu_core/cycles/u". */
struct slice event_base_name(struct slice name);

/* Says whether the event's periods are nanoseconds. */
bool event_is_clock(struct slice name);

/* Sets `kept` on the events that `filter` names, in full or by base name, and fails if there are
 * none. Without a filter, keeps the first that measures CPU time, or else the first of all,
 * together with its twins on a hybrid CPU's other cores. */
[[nodiscard]] struct error *events_choose(struct recorded_event *events, size_t count,
                                          const char *filter);

/* Sets the profile's event and unit from the events that were kept, and notes the samples that were
 * left out. `filter` is the one given to events_choose(). */
void events_describe(const struct recorded_event *events, size_t count, const char *filter,
                     struct profile *profile);
