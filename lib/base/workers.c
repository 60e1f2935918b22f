/* Running one function on several threads. */
#include "lib/base/workers.h"

#include <signal.h>

#include "lib/base/clock.h"
#include "lib/base/memory.h"

enum {
    STACK_SIZE = 8 << 20 /* as the main thread has; some systems give other threads far less */
};

struct worker {
    void (*work)(void *context, unsigned index);
    void *context;
    unsigned index;
    bool started;
    pthread_t thread;
};

struct error *worker_start(pthread_t *thread, void *(*run)(void *), void *argument)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        sigdelset(&blocked, faults[i]);

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    int failure = pthread_create(thread, &attributes, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    pthread_attr_destroy(&attributes);
    return failure ? error_system(failure, "cannot start a thread") : nullptr;
}

static void *run_worker(void *argument)
{
    struct worker *worker = argument;
    worker->work(worker->context, worker->index);
    return nullptr;
}

void workers_run(unsigned count, void (*work)(void *context, unsigned index), void *context)
{
    struct worker *workers = memory_zeroed(count, sizeof *workers);
    for (unsigned i = 1; i < count; i++) {
        workers[i] = (struct worker){.work = work, .context = context, .index = i};
        struct error *error = worker_start(&workers[i].thread, run_worker, &workers[i]);
        workers[i].started = !error;
        error_free(error);
    }
    for (unsigned i = 0; i < count; i++) {
        if (workers[i].started)
            pthread_join(workers[i].thread, nullptr);
        else
            work(context, i);
    }
    free(workers);
}

/* A condition variable can wait only by the calendar's clock on every system. */
void worker_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, uint64_t time)
{
    uint64_t left = time - MIN(clock_now(), time);
    struct timespec deadline = clock_timespec(clock_read(CLOCK_REALTIME) + MIN(left, SECOND));
    pthread_cond_timedwait(condition, lock, &deadline);
}
