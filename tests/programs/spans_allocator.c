/* Forks during a recording, with an allocator that guards forks from its first use on, as jemalloc
 * does. It aborts where a real one would wait for ever for its own lock. */
#include <assert.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/cflame/cflame.h"

void *real_malloc(size_t size) __asm__("__real_malloc");
void real_free(void *block) __asm__("__real_free");
void *guarded_malloc(size_t size) __asm__("__wrap_malloc");
void guarded_free(void *block) __asm__("__wrap_free");

static bool is_locked;

static void toggle_lock(void)
{
    is_locked = !is_locked;
}

static void guard_forks(void)
{
    pthread_atfork(toggle_lock, toggle_lock, toggle_lock);
}

void *guarded_malloc(size_t size)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, guard_forks);
    assert(!is_locked);
    return real_malloc(size);
}

void guarded_free(void *block)
{
    assert(!is_locked);
    real_free(block);
}

int main(void)
{
    int status = cflame_spans_start("out", nullptr);
    assert(status == 0);
    if (fork() == 0)
        _exit(0);
    wait(&status);
    return status != 0;
}
