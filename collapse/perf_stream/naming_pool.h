/* Names sites on other threads, so that loading a large debug file never holds up the stream.
 * Images are worked on in parallel, each by one thread at a time. */
#pragma once

#include "collapse/perf_stream/image.h"
#include "lib/base/workers.h"

struct naming_pool {
    pthread_mutex_t lock;
    pthread_cond_t has_work, made_progress;
    ARRAY(struct image *) waiting;
    ARRAY(pthread_t) threads;
    unsigned most_threads, busy;
    bool show_addresses, is_stopping;
};

/* Threads are started as they are needed. With none, all the work is left to naming_pool_finish().
 */
void naming_pool_init(struct naming_pool *pool, unsigned most_threads, bool show_addresses);

/* Drops the work that has not begun. */
void naming_pool_deinit(struct naming_pool *pool);

/* Starts loading an image's symbols ahead of its first site. */
void naming_pool_prepare(struct naming_pool *pool, struct image *image);

/* Queues the sites that have no frames. Each may be submitted once until the next
 * naming_pool_finish(), and its image must last until then. */
void naming_pool_submit(struct naming_pool *pool, struct site *const *sites, size_t count);

/* Helps with the work, and returns when all of it is done. */
void naming_pool_finish(struct naming_pool *pool);
