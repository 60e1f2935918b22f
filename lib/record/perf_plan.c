/* Choosing perf's rate, stack copy and buffers. */
#include "lib/record/perf_plan.h"

enum {
    /* Bytes a second that perf's one thread moves through a pipe with ease. A sample costs the
     * whole size of its stack copy, however shallow the stack. */
    STREAM_BUDGET = 540 * 1000 * 1000,
    SAMPLE_OVERHEAD = 256,

    /* perf is woken when a buffer is half full, and may then wait for a core. A buffer should
     * hold at least a fortieth of a second. */
    RING_FILLS_A_SECOND = 40,

    LARGEST_RING = 8 << 20, /* the kernel clears each one before the workload can start */
    ALL_RINGS = 256 << 20,
};

/* The rate gives way first: fewer samples are only noisier, but short copies lose callers. */
static const struct perf_plan steps[] = {
    {DEFAULT_FREQUENCY, LARGEST_STACK_COPY},
    {499, LARGEST_STACK_COPY},
    {251, LARGEST_STACK_COPY},
    {251, 32768},
    {127, 32768},
    {127, 16384},
    {61, 16384},
};

static uint64_t choose_ring(const struct perf_machine *machine, uint64_t wanted)
{
    uint64_t room = MIN(machine->lockable, ALL_RINGS) / machine->cpus;
    uint64_t size = wanted;
    while (size > SMALLEST_RING && size + machine->page_size > room) /* a page heads each one */
        size /= 2;
    return size;
}

struct perf_plan perf_plan(const struct request *request, const struct perf_machine *machine)
{
    bool copies_stacks = request->call_graph.unwinding != UNWINDING_FRAME_POINTERS;
    struct perf_plan plan = {
        .ring_size = choose_ring(machine, copies_stacks ? LARGEST_RING : LARGEST_RING / 4),
    };
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        plan.frequency = request->frequency ?: MIN(steps[i].frequency, machine->top_frequency);
        plan.stack_size = copies_stacks ? request->call_graph.stack_size ?: steps[i].stack_size : 0;
        /* A rate that the user has raised is no reason to cut their stacks short. */
        uint64_t each_cpu =
            (uint64_t)MIN(plan.frequency, DEFAULT_FREQUENCY) * (plan.stack_size + SAMPLE_OVERHEAD);
        if (each_cpu * machine->usable_cpus <= STREAM_BUDGET &&
            (request->frequency || each_cpu <= plan.ring_size * RING_FILLS_A_SECOND))
            break;
    }
    return plan;
}
