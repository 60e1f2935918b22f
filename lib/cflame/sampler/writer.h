/* The library's own thread, which finds new threads and mappings and writes the samples out.
 *
 * It never calls malloc(), so it cannot wait for a lock that an interrupted thread holds. Its
 * functions must be called one at a time, and return an errno or 0. */
#pragma once

#include "lib/cflame/cflame.h"
#include "lib/cflame/sampler/host.h"

enum order {
    ORDER_NONE,
    ORDER_OPEN, /* completes any stream, and begins one at `path` */
    ORDER_FLUSH,
    ORDER_PAUSE, /* completes the stream and ends the thread */
    ORDER_STOP,  /* the same, and the stream says that the process's threads have ended */
};

/* Both must outlive the thread. Without an ORDER_OPEN, the first sample opens `options->path`. */
int writer_start(const struct cflame_sampler_options *options, const struct host *host);

/* Waits until it has been carried out. ENOTCONN if there is no thread. */
int writer_order(enum order order, const char *path);

/* One of these goes with an order that ends the thread: the first after it, or the second before.
 */
void writer_join(void);
void writer_detach(void);

/* Around fork(). The child has no thread and no stream. */
void writer_before_fork(void);
void writer_after_fork(bool in_child);

/* Only while it has a stream. */
bool writer_has_callers_capabilities(void);

bool writer_has_stream(void);
uint64_t writer_samples(void);
void writer_reset_counts(void);
