/* Finding threads, and timing them. */
#include "lib/cflame/sampler/threads.h"

#include <dirent.h>
#include <pthread.h>
#include <stdlib.h>

#include "lib/cflame/sampler/kernel.h"

enum {
    MOST_THREADS = 32768,
    NO_TIMER = -1,
};

struct thread {
    atomic_int id; /* 0 in a vacant entry */
    int timer;
    unsigned last_listed; /* in which discovery */
    _Atomic uint64_t weighed_until;
};

/* Handlers only read the table, and take no lock. */
static struct {
    pthread_mutex_t lock;
    struct cflame_sampler_options options;
    bool is_on;
    unsigned discoveries;
    atomic_uint used; /* no later entry ever was */
    struct thread table[MOST_THREADS];
} threads;

/* Looks from entry `first` on, and round again. */
static struct thread *find(int id, unsigned first)
{
    unsigned used = threads.used;
    for (unsigned i = first; i < first + used; i++) {
        struct thread *thread = &threads.table[i < used ? i : i - used];
        if (thread->id == id)
            return thread;
    }
    return nullptr;
}

/* The kernel's own encoding: pthread_getcpuclockid() needs a pthread_t. */
static clockid_t clock_of(int id)
{
    enum {
        PER_THREAD = 4,
        SCHEDULER_TIME = 2
    };
    if (threads.options.clock == CFLAME_CLOCK_WALL)
        return CLOCK_MONOTONIC;
    return (clockid_t)(~(unsigned)id << 3 | PER_THREAD | SCHEDULER_TIME);
}

static int create_timer(int id, int *timer)
{
    /* As the kernel has it: libcs disagree on the name of the last field. */
    struct {
        union sigval value;
        int signal, notify, thread_id, padding[11];
    } event = {.signal = threads.options.signal, .notify = SIGEV_THREAD_ID, .thread_id = id};
    return syscall(SYS_timer_create, clock_of(id), &event, timer) ? errno : 0;
}

static void forget(struct thread *thread)
{
    if (thread->timer != NO_TIMER)
        syscall(SYS_timer_delete, thread->timer);
    thread->id = 0;
}

static int add(int id, bool from_birth)
{
    struct thread *thread = find(0, 0);
    if (!thread && threads.used == MOST_THREADS)
        return EAGAIN;
    int timer = NO_TIMER;
    int error = threads.options.clock == CFLAME_CLOCK_NONE ? 0 : create_timer(id, &timer);
    if (error)
        return error;

    thread = thread ?: &threads.table[threads.used++];
    thread->timer = timer;
    thread->last_listed = threads.discoveries;
    from_birth &= threads.options.clock == CFLAME_CLOCK_CPU;
    thread->weighed_until = from_birth ? 0 : kernel_time(clock_of(id));
    thread->id = id;
    struct timespec period = kernel_timespec(SECOND / threads.options.frequency);
    if (timer != NO_TIMER)
        syscall(SYS_timer_settime, timer, 0, &(struct itimerspec){period, period}, nullptr);
    return 0;
}

void threads_start(const struct cflame_sampler_options *options)
{
    pthread_mutex_init(&threads.lock, nullptr); /* a thread of the parent may have held it */
    while (threads.used > 0)
        threads.table[--threads.used].id = 0;
    threads.options = *options;
    threads.discoveries = 0;
    threads.is_on = true;
}

void threads_stop(void)
{
    pthread_mutex_lock(&threads.lock);
    threads.is_on = false;
    for (unsigned i = 0; i < threads.used; i++)
        if (threads.table[i].id)
            forget(&threads.table[i]);
    pthread_mutex_unlock(&threads.lock);
}

int threads_watch(int thread_id, bool is_new)
{
    pthread_mutex_lock(&threads.lock);
    struct thread *known = find(thread_id, 0);
    if (known && is_new)
        forget(known);
    int error = threads.is_on && (!known || is_new) ? add(thread_id, is_new) : 0;
    pthread_mutex_unlock(&threads.lock);
    return error;
}

/* Threads are listed in the order of their birth, so each is mostly right after the one before. */
static void note_listed(int id, unsigned *hint)
{
    struct thread *thread = find(id, *hint);
    if (thread) {
        thread->last_listed = threads.discoveries;
        *hint = (unsigned)(thread - threads.table);
    } else if (threads.is_on) {
        add(id, threads.discoveries > 1);
    }
}

unsigned threads_discover(void)
{
    int folder = kernel_open("/proc/self/task", O_RDONLY | O_DIRECTORY), self = kernel_thread_id();
    if (folder < 0)
        return 0;
    unsigned count = 0, hint = 0;
    alignas(struct dirent) char entries[8192];
    pthread_mutex_lock(&threads.lock);
    threads.discoveries++;
    for (long size; (size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
        for (long at = 0; at < size; at += ((struct dirent *)(entries + at))->d_reclen) {
            int id = (int)strtol(entries + at + offsetof(struct dirent, d_name), nullptr, 10);
            if (id > 0 && id != self) {
                note_listed(id, &hint);
                count++;
            }
        }
    }
    pthread_mutex_unlock(&threads.lock);
    kernel_close(folder);
    return count;
}

void threads_sweep(bool all, void (*report)(int thread_id))
{
    pthread_mutex_lock(&threads.lock);
    for (unsigned i = 0; i < threads.used; i++) {
        struct thread *thread = &threads.table[i];
        int id = thread->id;
        /* A listing can skip a living thread while others end. */
        if (!id || !(all || (thread->last_listed != threads.discoveries &&
                             kernel_signal_thread(id, 0) == ESRCH)))
            continue;
        forget(thread);
        pthread_mutex_unlock(&threads.lock); /* no new thread should wait for a disk */
        report(id);
        pthread_mutex_lock(&threads.lock);
    }
    pthread_mutex_unlock(&threads.lock);
}

uint64_t threads_weigh(int thread_id)
{
    struct thread *thread = find(thread_id, 0);
    if (!thread || threads.options.clock == CFLAME_CLOCK_NONE)
        return 1;
    uint64_t now = kernel_time(clock_of(thread_id));
    uint64_t before = atomic_exchange(&thread->weighed_until, now);
    return now > before ? now - before : 1;
}
