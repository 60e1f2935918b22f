/* The signal handler, and the slots that it copies samples into.
 *
 * A handler claims a free slot with one atomic operation, and drops its sample if there is none.
 * So it waits for nobody, and nobody waits for it. One thread empties the slots. */
#pragma once

#include <signal.h>

#include "lib/cflame/cflame.h"
#include "lib/cflame/sampler/cpu.h"

enum {
    LARGEST_STACK = 65000, /* a record, with its registers, must be under 64 KiB */
    THREAD_NAME_SIZE = 16,
};

struct sample {
    uint64_t time, weight;
    int32_t thread_id;
    uint32_t stack_size; /* a multiple of 8 */
    char thread_name[THREAD_NAME_SIZE];
    uint64_t registers[MOST_REGISTERS];
    char stack[LARGEST_STACK];
};

/* Makes the slots and installs the handler. Returns an errno, or 0. */
int capture_start(const struct cflame_sampler_options *options);

/* Waits for the handlers that are running, and undoes capture_start(). */
void capture_stop(void);

/* In a forked child: discards the parent's samples and counts. */
void capture_reset(void);

/* False if the program has taken the signal for itself. If it has only reset the signal, as daemons
 * do with all of them, the handler is put back. */
bool capture_keeps_signal(void);

/* Says whether it is a function, and not ours. */
bool capture_is_rival(sighandler_t handler);

/* Keeps the handler off all alternate stacks if this one is too small, since the kernel kills a
 * process whose signal does not fit. It leaves errno alone. */
void capture_mind_signal_stack(const stack_t *stack);

/* As cflame_sample_thread(), with the timeout in nanoseconds. One call at a time. */
int capture_thread(int thread_id, uint64_t timeout);

/* Returns the next sample from slot `*position` on and moves that past it, or returns nullptr. */
const struct sample *capture_next(unsigned *position);
void capture_release(const struct sample *sample);

/* Since the start. */
uint64_t capture_taken(void);
uint64_t capture_dropped(void);
