/* Running one function on several threads. */
#pragma once

#include <pthread.h>

#include "lib/base/error.h"

/* How many cores this process may use. */
unsigned workers_available(void);

/* Calls `work(context, index)` for each index below `count`, each on its own thread, and waits for
 * them all. Index 0 runs on the calling thread, as does any call whose thread cannot be started, so
 * one call must never wait for another to begin. */
void workers_run(unsigned count, void (*work)(void *context, unsigned index), void *context);

/* Starts a thread that takes no asynchronous signals, which leaves those to the main thread. */
[[nodiscard]] struct error *worker_start(pthread_t *thread, void *(*run)(void *), void *argument);

/* As pthread_cond_wait(), but returns by the time that clock_now() reaches `time`. */
void worker_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, uint64_t time);
