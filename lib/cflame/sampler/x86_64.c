/* The registers of x86-64. */
#include "lib/cflame/sampler/cpu.h"
#include "lib/format/perf.h"

/* In the order of the kernel's struct sigcontext. */
enum {
    R8,
    R9,
    R10,
    R11,
    R12,
    R13,
    R14,
    R15,
    DI,
    SI,
    BP,
    BX,
    DX,
    AX,
    CX,
    SP,
    IP
};

const struct cpu cpu_x86_64 = {
    .perf_mask = ((2 << PERF_X86_IP) - 1) | 0xff << PERF_X86_R8,
    .count = 17,
    .words = {AX, BX, CX, DX, SI, DI, BP, SP, IP, R8, R9, R10, R11, R12, R13, R14, R15},
    .stack_pointer = PERF_X86_SP,
    .program_counter = PERF_X86_IP,
};
