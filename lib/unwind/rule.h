/* How to get from one place in the code to its caller, reduced to a few bytes that can be cached.
 *
 * The CFA is the caller's stack pointer. Nearly every row of call frame information says that it is
 * a register plus a constant, and that each register is unchanged or saved near it. */
#pragma once

#include "lib/symbols/module.h"
#include "lib/unwind/cpu.h"

enum unwind_method {
    UNWIND_FRAME_POINTER, /* nothing is known of the code; all zeroes is this rule */
    UNWIND_UNREADABLE,    /* the same, because its file cannot be read */
    UNWIND_OFFSETS,
    UNWIND_FULL_ROW,   /* the row has expressions, so it is fetched and evaluated each time */
    UNWIND_SIGNAL,     /* the kernel has saved the interrupted registers on the stack */
    UNWIND_TRAMPOLINE, /* CPython's generated code: two words of stack, and one call */
    UNWIND_NEW_STACK,  /* the caller is on another stack, which was not copied */
    UNWIND_OUTERMOST,  /* there is no caller */
};

struct unwind_rule {
    uint8_t method;    /* enum unwind_method */
    uint8_t frameless; /* enum unwind_frameless, for UNWIND_FRAME_POINTER */
    uint8_t cfa_register;
    int32_t cfa_offset;
    union {
        /* From the CFA, for each of the CPU's preserved registers; 0 for one that is unchanged. */
        int16_t saved_at[UNWIND_MOST_PRESERVED];
        struct {
            struct module *module; /* borrowed */
            uint64_t address;
        } row;
    };
};

/* `address` is that of an instruction which was interrupted, or a return address less one. */
struct unwind_rule unwind_rule_at(const struct unwind_cpu *cpu, struct module *module,
                                  uint64_t address);
