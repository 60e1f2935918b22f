/* For CPUs whose cycle counter is not used. */
#pragma once

#include <stdint.h>

static inline bool spans_counter_is_invariant(void)
{
    return false;
}

static inline uint64_t spans_counter_read(void)
{
    return 0;
}
