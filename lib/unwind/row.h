/* Unwinding by a whole row of call frame information, DWARF expressions included. Stubs in the PLT,
 * functions that realign the stack and hand-written assembly need it. */
#pragma once

#include "lib/unwind/frame.h"
#include "lib/unwind/rule.h"

/* Turns `*frame` into its caller by an UNWIND_FULL_ROW rule, or returns false and leaves it. */
bool unwind_by_row(const struct unwind_cpu *cpu, const struct unwind_rule *rule,
                   struct unwind_memory *memory, struct unwind_frame *frame);
