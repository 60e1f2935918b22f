/* Where a CPU's registers lie in a signal's context, and what perf calls them. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    MOST_REGISTERS = 33
};

struct cpu {
    uint64_t perf_mask;
    unsigned count;
    uint8_t words[MOST_REGISTERS];          /* of an mcontext_t, in the order of the mask's bits */
    uint8_t stack_pointer, program_counter; /* indexes into `words` */
};

extern const struct cpu cpu_x86_64, cpu_aarch64;

/* nullptr if the sampler does not know it. */
static inline const struct cpu *cpu_of_this_build(void)
{
#if defined(__x86_64__) && defined(__LP64__)
    return &cpu_x86_64;
#elif defined(__aarch64__) && defined(__LP64__)
    return &cpu_aarch64;
#else
    return nullptr;
#endif
}
