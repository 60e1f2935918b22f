/* The threads that are sampled, each with a timer of its own.
 *
 * One timer for the process would be simpler, but the kernel may send its signal to a thread that
 * is asleep, which both wakes that thread and blames it. */
#pragma once

#include "lib/cflame/cflame.h"

/* Starts with no threads. In a forked child, this forgets the parent's, whose timers are gone. */
void threads_start(const struct cflame_sampler_options *options);

/* Deletes every timer, and watches no more threads. */
void threads_stop(void);

/* Starts a thread's timer, unless it has one. A thread that `is_new` counts from its birth, and
 * replaces any that had its id. Returns an errno, or 0. */
int threads_watch(int thread_id, bool is_new);

/* Watches every thread but the caller, and returns how many those are. All that it finds after its
 * first call were born since the start. */
unsigned threads_discover(void);

/* Forgets the threads that were missing from the last discovery, or `all` of them, and reports
 * each.
 */
void threads_sweep(bool all, void (*report)(int thread_id));

/* For a thread's own signal handler: what its sample weighs, which is at least 1. */
uint64_t threads_weigh(int thread_id);
