/* The first line of a record in `perf script` output. In full, with every field optional:
 *
 *     NAME  PID/TID [CPU]  TIME:  PERIOD EVENT: PAYLOAD  ADDRESS SYMBOL (MODULE)
 *
 * A name may hold anything, so the line is split at the time, or failing that at the event, and
 * the task is read from there leftwards. */
#pragma once

#include "lib/base/slice.h"

struct perf_header {
    struct slice task; /* NAME PID/TID [CPU] */
    uint64_t time;     /* nanoseconds; 0 if not printed */
    struct slice rest; /* from the period on */
};

/* Each of these fails if the line lacks the field. */
bool perf_split_at_time(struct slice line, struct perf_header *header);
bool perf_split_at_event(struct slice line, struct perf_header *header);

/* Says whether the name is like a tracepoint's, "sched:sched_switch". */
bool perf_event_has_parts(struct slice event);

/* For a line that has neither. */
void perf_split_bare(struct slice line, struct perf_header *header);

struct perf_task {
    struct slice name;
    int32_t pid, tid; /* or TASK_UNKNOWN */
};

struct perf_task perf_parse_task(struct slice text);

struct perf_measure {
    struct slice event; /* empty if not printed */
    uint64_t period;    /* 1 if not printed */
    bool has_period;
    bool too_large;
    struct slice payload; /* all that follows */
};

struct perf_measure perf_parse_measure(struct slice rest);

/* The "ADDRESS SYMBOL (MODULE)" that ends a sample without a call chain; empty if there is none. */
struct slice perf_find_location(struct slice payload);
