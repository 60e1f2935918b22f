/* The x86-64 calling convention. */
#include <elf.h>

#include "lib/unwind/cpu.h"

enum {
    RAX,
    RDX,
    RCX,
    RBX,
    RSI,
    RDI,
    RBP,
    RSP,
    R8,
    R9,
    R10,
    R11,
    R12,
    R13,
    R14,
    R15,
    RIP
};

/* The handler has returned, so the stack pointer is at a ucontext_t, whose registers follow five
 * words of flags, link and alternate stack. */
#define SAVED(index) (8 * (5 + (index)))

/* Enough for the stubs that lld and mold give no rules, the C runtime's start files, and clone(),
 * whose rules stop short of the system call. */
static enum unwind_frameless frameless(struct slice code)
{
    static const struct {
        const char *bytes;
        enum unwind_frameless place;
    } patterns[] = {
        {"\xff\x25", FRAMELESS_AT_TOP},         /* jmp *target(%rip) */
        {"\xf2\xff\x25", FRAMELESS_AT_TOP},     /* bnd jmp *target(%rip) */
        {"\xf3\x0f\x1e\xfa", FRAMELESS_AT_TOP}, /* endbr64 */
        {"\xc3", FRAMELESS_AT_TOP},             /* ret */
        {"\x55\x48", FRAMELESS_AT_TOP},         /* push %rbp, as a function starts */
        {"\x48\x83\xec\x08", FRAMELESS_AT_TOP}, /* sub $8,%rsp, as _init and _fini start */
        {"\x48\x85\xc0\x7c", FRAMELESS_AT_TOP}, /* test %rax,%rax; jl, after clone */
        {"\x48\x89\xe5", FRAMELESS_BELOW_TOP},  /* mov %rsp,%rbp */
    };
    if (slice_starts_with(code, SLICE("\x41\xbb"))) /* mov $index,%r11d, in mold's stubs */
        code = slice_skip(code, 6);
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (slice_starts_with(code, slice_of(patterns[i].bytes)))
            return patterns[i].place;
    return FRAMELESS_NO;
}

const struct unwind_cpu unwind_x86_64 = {
    .machine = EM_X86_64,
    .stack_pointer = RSP,
    .frame_pointer = RBP,
    .return_address = RIP,
    .preserved = {RIP, RBP, RBX, R12, R13, R14, R15},
    .preserved_count = 7,
    .signal.code = {"\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05", 9}, /* mov $15,%rax; syscall */
    .signal.pc = SAVED(16),
    .signal.registers = {[R8] = SAVED(0),
                         SAVED(1),
                         SAVED(2),
                         SAVED(3),
                         SAVED(4),
                         SAVED(5),
                         SAVED(6),
                         SAVED(7),
                         [RDI] = SAVED(8),
                         [RSI] = SAVED(9),
                         [RBP] = SAVED(10),
                         [RBX] = SAVED(11),
                         [RDX] = SAVED(12),
                         [RAX] = SAVED(13),
                         [RCX] = SAVED(14),
                         [RSP] = SAVED(15)},
    .frameless = frameless,
};
