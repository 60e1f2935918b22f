/* Spending an exact amount of CPU time, for the programs that the recording tests profile. */
#pragma once

#include <stdint.h>
#include <time.h>

#define CALLED static __attribute__((noinline, unused))

static thread_local volatile uint64_t sink;

static inline int64_t microseconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * INT64_C(1000000) + now.tv_nsec / 1000;
}

static inline __attribute__((always_inline)) void burn(int64_t length_in_microseconds)
{
    int64_t deadline = microseconds(CLOCK_THREAD_CPUTIME_ID) + length_in_microseconds;
    while (microseconds(CLOCK_THREAD_CPUTIME_ID) < deadline)
        for (int i = 0; i < 20000; i++)
            sink = sink * 31 + 7;
}
