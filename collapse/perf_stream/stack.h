/* A sample into its sites, from whatever was recorded: the kernel's chain, frame pointers, the
 * CPU's record of calls, or registers and a copy of the stack. */
#pragma once

#include "collapse/perf_stream/tasks.h"
#include "lib/format/perf_records.h"

enum stack_doubt {
    STACK_SETTLED,   /* `ending` is the truth */
    STACK_BY_NAMES,  /* it is whole after all if an entry function is among its outermost frames */
    STACK_UNCHECKED, /* no callers were recorded */
};

struct stack {
    site_list sites;     /* innermost first */
    enum quality ending; /* a QUALITY_CUT_ cause, or QUALITY_CHECKED at a real root */
    enum stack_doubt doubt;
};

struct stack_request {
    struct images *images;
    const struct unwind_cpu *cpu; /* nullptr for a kind that cannot be unwound */
    const struct perf_attribute *attribute;
    const struct perf_sample *sample;
    bool in_kernel;
    const struct process *process; /* with its `jit`, if it has generated code */
};

/* Replaces the contents of `stack`. */
void stack_walk(struct stack *stack, const struct stack_request *request);
