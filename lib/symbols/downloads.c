/* Threads that fetch debug files. */
#include "lib/symbols/downloads.h"

#include <signal.h>

#include "lib/base/clock.h"
#include "lib/base/workers.h"
#include "lib/symbols/module_parts.h"

enum {
    THREAD_LIMIT = 4,
    /* A silent server keeps libdebuginfod in poll() for a second at a time, which the user would
     * wait out at exit. This signal, which is otherwise ignored, cuts that short. */
    WAKE_SIGNAL = SIGURG
};

/* Newer clients do not ask whether to stop until the server has begun to answer. */
constexpr uint64_t EXIT_PATIENCE = 250 * MILLISECOND;

void downloads_init(struct downloads *downloads)
{
    *downloads = (struct downloads){0};
    pthread_mutex_init(&downloads->lock, nullptr);
    pthread_cond_init(&downloads->changed, nullptr);
}

static void on_wake([[maybe_unused]] int signal)
{
}

static void *work(void *argument)
{
    struct downloads *downloads = argument;
    sigset_t wake;
    sigemptyset(&wake);
    sigaddset(&wake, WAKE_SIGNAL);
    pthread_sigmask(SIG_UNBLOCK, &wake, nullptr);

    pthread_mutex_lock(&downloads->lock);
    while (downloads->waiting.count || !downloads->cancelled) {
        if (!downloads->waiting.count) {
            pthread_cond_wait(&downloads->changed, &downloads->lock);
            continue;
        }
        struct module *module = downloads->waiting.items[--downloads->waiting.count];
        pthread_mutex_unlock(&downloads->lock);
        module_download_names(module);
        module->naming.is_downloading = false;
        module_release(module);
        pthread_mutex_lock(&downloads->lock);
        downloads->unfinished--;
        pthread_cond_broadcast(&downloads->changed);
    }
    pthread_mutex_unlock(&downloads->lock);
    return nullptr;
}

void downloads_add(struct downloads *downloads, struct module *module)
{
    pthread_mutex_lock(&downloads->lock);
    if (downloads->threads.count <= MIN(downloads->unfinished, THREAD_LIMIT - 1)) {
        pthread_t thread;
        struct error *error = worker_start(&thread, work, downloads);
        if (!error)
            ARRAY_PUSH(&downloads->threads, thread);
        error_free(error);
    }
    if (downloads->threads.count) {
        ARRAY_PUSH(&downloads->waiting, module_retain(module));
        module->naming.is_downloading = true;
        downloads->unfinished++;
        pthread_cond_broadcast(&downloads->changed);
    }
    pthread_mutex_unlock(&downloads->lock);
}

unsigned downloads_await(struct downloads *downloads, uint64_t nanoseconds)
{
    uint64_t end = clock_now() + MIN(nanoseconds, UINT64_MAX / 4);
    pthread_mutex_lock(&downloads->lock);
    while (downloads->unfinished && clock_now() < end)
        worker_wait_until(&downloads->changed, &downloads->lock, end);
    unsigned unfinished = downloads->unfinished;
    pthread_mutex_unlock(&downloads->lock);
    return unfinished;
}

bool downloads_deinit(struct downloads *downloads)
{
    pthread_mutex_lock(&downloads->lock);
    downloads->cancelled = true;
    pthread_cond_broadcast(&downloads->changed);
    pthread_mutex_unlock(&downloads->lock);

    for (uint64_t end = clock_now() + EXIT_PATIENCE; downloads_await(downloads, MILLISECOND);) {
        if (clock_now() > end)
            return false;
        sigaction(WAKE_SIGNAL, &(struct sigaction){.sa_handler = on_wake, .sa_flags = SA_RESTART},
                  nullptr);
        for (size_t i = 0; i < downloads->threads.count; i++)
            pthread_kill(downloads->threads.items[i], WAKE_SIGNAL);
    }
    for (size_t i = 0; i < downloads->threads.count; i++)
        pthread_join(downloads->threads.items[i], nullptr);
    ARRAY_FREE(&downloads->threads);
    ARRAY_FREE(&downloads->waiting);
    pthread_cond_destroy(&downloads->changed);
    pthread_mutex_destroy(&downloads->lock);
    return true;
}
