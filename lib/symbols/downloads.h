/* A few threads that work through modules whose debug files are to be fetched, so that a live
 * recording never waits for a server. They are started as they are needed. Thread-safe. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "lib/symbols/module.h"

struct downloads {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    ARRAY(struct module *) waiting;
    ARRAY(pthread_t) threads;
    unsigned unfinished;
    atomic_bool cancelled;
};

void downloads_init(struct downloads *downloads);

/* Has module_download_names() called, and keeps a reference until then. */
void downloads_add(struct downloads *downloads, struct module *module);

/* Returns how many are unfinished after at most `nanoseconds`. */
unsigned downloads_await(struct downloads *downloads, uint64_t nanoseconds);

/* Abandons what is unfinished. Returns false if a thread cannot be stopped; then `downloads` and
 * its modules must never be freed. */
[[nodiscard]] bool downloads_deinit(struct downloads *downloads);
