/* The clock of spans. Events hold its ticks, which become nanoseconds only as they are written. */
#pragma once

#include <time.h>

#ifdef __x86_64__
#include "lib/cflame/spans_counter_x86.h"
#else
#include "lib/cflame/spans_counter_generic.h"
#endif

/* One rate serves a whole recording, so that spans that nest in ticks nest in nanoseconds. */
struct spans_clock {
    bool counts_cycles;
    uint64_t origin;    /* in ticks */
    uint64_t calendar;  /* nanoseconds since 1970 at the origin */
    double tick_length; /* in nanoseconds */
};

/* Puts the origin at the present. The caller locks. */
void spans_clock_init(struct spans_clock *clock, bool may_count_cycles);

static inline uint64_t spans_system_time(clockid_t which)
{
    struct timespec now;
    clock_gettime(which, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static inline uint64_t spans_ticks(bool counts_cycles)
{
    return counts_cycles ? spans_counter_read() : spans_system_time(CLOCK_MONOTONIC);
}

/* Since the origin. A double is exact well past the 48 bits that the format has. */
static inline uint64_t spans_clock_nanoseconds(const struct spans_clock *clock, uint64_t ticks)
{
    int64_t passed = (int64_t)(ticks - clock->origin);
    return passed > 0 ? (uint64_t)(int64_t)((double)passed * clock->tick_length) : 0;
}
