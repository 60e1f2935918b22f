/* The cycle counter of x86-64. */
#pragma once

#include <cpuid.h>

#include "lib/cflame/spans_system.h"

static inline bool spans_counter_is_invariant(void)
{
    enum {
        POWER_LEAF = 0x80000007,
        INVARIANT_BIT = 1 << 8
    };
    unsigned eax, ebx, ecx, edx;
    return __get_cpuid(POWER_LEAF, &eax, &ebx, &ecx, &edx) && (edx & INVARIANT_BIT) &&
           spans_kernel_uses_clock("tsc");
}

static inline uint64_t spans_counter_read(void)
{
    return __builtin_ia32_rdtsc();
}
