/* libcflame: profiling from inside a process, for C and C++. `pkg-config --cflags --libs cflame`.
 *
 * This file declares the sampler, which needs Linux on x86-64 or aarch64 but no permissions and no
 * frame pointers. cflame_spans.h, which it includes, lets a program say what it is doing.
 *
 *     struct cflame_sampler_options options = {sizeof options, "profile.perf"};
 *     int error = cflame_sampler_start(&options);
 *     work();
 *     error = cflame_sampler_stop();
 *
 * Every cflame command reads the file, and so does `perf script`. It holds copies of stacks, so
 * only its owner may read it.
 *
 * The sampler's functions return 0 or an errno value. They leave errno alone, and never print or
 * exit. Any thread may call them, but no signal handler. */
#ifndef CFLAME_H
#define CFLAME_H

#include <stddef.h>
#include <stdint.h>

#include "cflame_spans.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Of the library that is loaded, such as "0.1.0". */
const char *cflame_version(void);

enum cflame_clock {
    /* Threads are sampled while they run. The kernel checks these timers only at its own tick,
     * often 250 times a second, so each sample weighs the CPU time since the one before. */
    CFLAME_CLOCK_CPU,

    /* Blocked threads are sampled too. This INTERRUPTS THE PROGRAM'S BLOCKING CALLS: sleep()
     * returns early, and poll() and its like fail with EINTR. */
    CFLAME_CLOCK_WALL,

    /* Only cflame_sample_thread() takes samples, and each weighs 1. */
    CFLAME_CLOCK_NONE
};

/* Zero chooses the default. */
struct cflame_sampler_options {
    size_t size;      /* of this struct, so that it can grow */
    const char *path; /* of the file, which is replaced; a forked child writes PATH.PID */
    enum cflame_clock clock;
    unsigned frequency;  /* samples a second for each thread; 997, or 99 by the wall clock */
    unsigned stack_size; /* the most to copy of a stack; the default and limit is 65,000 bytes */
    int signal;          /* SIGURG, which harms no process that gets it by surprise */
};

/* Samples all threads, present and future, and the children that fork() makes. A thread of the
 * library's own finds new threads and libraries, and writes the samples out, every 20 ms.
 *
 * EALREADY: a process has one sampler. EBUSY: the program handles the signal. EINVAL: a bad option.
 * Any other error is from creating the file. */
int cflame_sampler_start(const struct cflame_sampler_options *options);

/* Samples one thread of this process now, by its gettid(), and waits until that is done. This
 * INTERRUPTS THE THREAD'S BLOCKING CALL, as CFLAME_CLOCK_WALL does.
 *
 * ESRCH: there is no such thread. ETIMEDOUT: it blocks the signal, or is ending. ENOBUFS: there was
 * no room for the sample. */
int cflame_sample_thread(int thread_id, unsigned timeout_milliseconds);

/* Writes out every sample so far, which then outlives even SIGKILL. exit() does so too. Call it
 * before exec and _exit(), and around dlclose(), or the last few samples are lost or unnamed.
 *
 * Returns the first error in writing this file, such as ENOSPC; the file is readable up to there.
 * EBUSY: the program has taken the signal over, which ended the sampling. Like those around it,
 * this function returns ENOTCONN if the sampler is not running. */
int cflame_sampler_flush(void);

/* Flushes and clears in one step, for periodic reports: completes the file and goes on in a new
 * one. Each sample is in exactly one file, and each file stands alone. Returns an error of either
 * file; if the new one cannot be created, the old one stays in use. */
int cflame_sampler_rotate(const char *next_path);

/* Flushes, closes the file and restores the signal's action. It stops even if it fails. */
int cflame_sampler_stop(void);

/* Samples since the start that were written, and that were dropped for want of room. */
uint64_t cflame_sampler_written(void);
uint64_t cflame_sampler_dropped(void);

#ifdef __cplusplus
}
#endif

#endif
