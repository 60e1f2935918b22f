/* Blocked time, from a thread's switch events.
 *
 * With `perf record -e cpu-clock -e context-switches/period=1/ --switch-events`, a thread that
 * leaves the CPU gives a sample with its stack, then a switch-out event, and a switch-in event when
 * it comes back. The time between the last two belongs to that stack. Without privilege the sample
 * is missing; the time then belongs to no stack, since the last CPU sample is from somewhere else.
 *
 * A reader keeps one `struct off_cpu` for each thread and calls these in time order. */
#pragma once

#include "lib/profile/profile.h"

/* All zeroes is a running thread. */
struct off_cpu {
    uint64_t since;
    node_id stack; /* in the reader's tree; NODE_ROOT if unknown */
    bool is_out;
};

/* Count it in nanoseconds under `stack`, or else the thread's root, and then FRAME_OFF_CPU. */
struct off_cpu_interval {
    uint64_t start, length;
    node_id stack;
};

/* For a sample of the timer. A thread that seemed to be out has lost its switch-in event, and how
 * long it waited is unknown. */
static inline void off_cpu_saw_running(struct off_cpu *state)
{
    *state = (struct off_cpu){0};
}

/* For a context-switch sample, which itself has no weight. */
static inline void off_cpu_saw_stack(struct off_cpu *state, node_id stack)
{
    *state = (struct off_cpu){.stack = stack};
}

/* Also for a thread that has just been created, or was there when recording began. */
static inline void off_cpu_switch_out(struct off_cpu *state, uint64_t time)
{
    *state = (struct off_cpu){time, state->is_out ? NODE_ROOT : state->stack, true};
}

/* Returns the wait so far, whose length may be 0, and goes on from `time`. For threads that are
 * still out when a recording or a window ends. */
static inline struct off_cpu_interval off_cpu_until(struct off_cpu *state, uint64_t time)
{
    if (!state->is_out || time <= state->since)
        return (struct off_cpu_interval){0};
    struct off_cpu_interval interval = {state->since, time - state->since, state->stack};
    state->since = time;
    return interval;
}

/* Returns the wait that has ended, whose length may be 0. */
static inline struct off_cpu_interval off_cpu_switch_in(struct off_cpu *state, uint64_t time)
{
    struct off_cpu_interval interval = off_cpu_until(state, time);
    off_cpu_saw_running(state);
    return interval;
}
