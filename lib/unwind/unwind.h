/* Registers and a copy of the stack into the addresses of the callers.
 *
 * Each frame is left by its own rule, and code without one by the frame pointer, so a stack may mix
 * optimised libraries with generated code. Nothing is allocated, and no input makes it loop. */
#pragma once

#include "lib/unwind/frame.h"
#include "lib/unwind/rule.h"

enum unwind_ending {
    UNWOUND_TO_ROOT,
    UNWOUND_TO_END_OF_COPY,
    UNWOUND_TO_NO_RULE,
    UNWOUND_TO_NO_MODULE,
};

struct unwind_request {
    const struct unwind_cpu *cpu;
    struct unwind_frame frame; /* the innermost; its stack pointer must be known */
    struct slice stack;        /* from the stack pointer up */
    uint64_t address_mask;     /* clears the signature from a return address */

    /* Called for each frame, innermost first, with an address as unwind_rule_at() takes it. Returns
     * the rule, or nullptr if there is no code there, which ends the walk. */
    const struct unwind_rule *(*visit)(void *context, uint64_t address);
    void *context;
};

enum unwind_ending unwind_stack(const struct unwind_request *request);
