/* The registers of aarch64. */
#include "lib/cflame/sampler/cpu.h"
#include "lib/format/perf.h"

/* The kernel's struct sigcontext has a fault address, and then the registers in perf's order. */
#define FOUR(first) (first) + 1, (first) + 2, (first) + 3, (first) + 4

const struct cpu cpu_aarch64 = {
    .perf_mask = (UINT64_C(2) << PERF_ARM64_PC) - 1,
    .count = PERF_ARM64_PC + 1,
    .words = {FOUR(0), FOUR(4), FOUR(8), FOUR(12), FOUR(16), FOUR(20), FOUR(24), FOUR(28),
              PERF_ARM64_PC + 1},
    .stack_pointer = PERF_ARM64_SP,
    .program_counter = PERF_ARM64_PC,
};
