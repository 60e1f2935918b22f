/* The sampler's interface, and its life across fork() and exit(). */
#include "lib/cflame/sampler/sampler.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "lib/cflame/forks.h"
#include "lib/cflame/sampler/capture.h"
#include "lib/cflame/sampler/kernel.h"
#include "lib/cflame/sampler/threads.h"
#include "lib/cflame/sampler/trial.h"
#include "lib/cflame/sampler/writer.h"

enum {
    CPU_FREQUENCY = 997,
    WALL_FREQUENCY = 99,
    HIGHEST_FREQUENCY = 10000, /* beyond which a thread would do little but take samples */
};

/* What a call puts back as it returns. */
struct caller {
    int saved_errno, cancel_state;
    sigset_t mask;
};

static struct {
    pthread_mutex_t lock;
    atomic_int pid; /* of the process that is sampled, or 0 */
    struct cflame_sampler_options options;
    const struct host *host;
    char path[PATH_MAX + sizeof ".2147483647"];
    size_t path_length; /* without a child's suffix */
    struct caller forker;
    bool forker_is_sampled, child_needs_trial;
} sampler = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* ---- One caller at a time ---- */

/* The program's handlers must wait, since one that forks or exits would want the lock again. */
static struct caller hold_signals(void)
{
    struct caller caller = {errno};
    sigset_t others;
    sigfillset(&others);
    sigdelset(&others, SAMPLER_SIGNAL);
    /* Blocked, a signal that would have been discarded wakes some other thread instead. A tick that
     * finds that thread awake gets it sampled, which ends its sleep early. */
    struct sigaction child;
    if (sigaction(SIGCHLD, nullptr, &child) == 0 &&
        (child.sa_handler == SIG_DFL || child.sa_handler == SIG_IGN))
        sigdelset(&others, SIGCHLD);
    kernel_mask_signals(SIG_BLOCK, &others, &caller.mask);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &caller.cancel_state);
    return caller;
}

static void restore(const struct caller *caller)
{
    pthread_setcancelstate(caller->cancel_state, nullptr);
    kernel_mask_signals(SIG_SETMASK, &caller->mask, nullptr);
    errno = caller->saved_errno;
}

static struct caller enter(void)
{
    struct caller caller = hold_signals();
    pthread_mutex_lock(&sampler.lock);
    return caller;
}

static int leave(struct caller caller, int result)
{
    pthread_mutex_unlock(&sampler.lock);
    restore(&caller);
    return result;
}

static bool is_running(void)
{
    return sampler.pid == getpid();
}

/* Asks before locking too: in a child of vfork() or clone(), the lock is the parent's. */
static bool enter_if_running(struct caller *caller)
{
    if (!is_running())
        return false;
    *caller = enter();
    return is_running() || leave(*caller, false);
}

/* ---- Starting ---- */

/* Made absolute, since a child may open it from another folder. */
static int set_path(const char *path)
{
    char folder[PATH_MAX] = "";
    if (path[0] != '/' && !getcwd(folder, sizeof folder))
        return errno;
    if (strlen(folder) + 1 + strlen(path) >= PATH_MAX)
        return ENAMETOOLONG;
    sampler.path_length = (size_t)snprintf(sampler.path, sizeof sampler.path, "%s%s%s", folder,
                                           *folder ? "/" : "", path);
    return 0;
}

static int set_options(const struct cflame_sampler_options *given)
{
    struct cflame_sampler_options *options = &sampler.options;
    *options = (struct cflame_sampler_options){0};
    if (given)
        memcpy(options, given, MIN(given->size, sizeof *options));
    if (!options->path || (unsigned)options->clock > CFLAME_CLOCK_NONE ||
        options->frequency > HIGHEST_FREQUENCY)
        return EINVAL;
    if (!options->frequency)
        options->frequency = options->clock == CFLAME_CLOCK_WALL ? WALL_FREQUENCY : CPU_FREQUENCY;
    options->stack_size = roundup(MIN(options->stack_size ?: LARGEST_STACK, LARGEST_STACK), 8);
    options->signal = options->signal ?: SAMPLER_SIGNAL;
    const char *path = options->path;
    options->path = sampler.path;
    return set_path(path);
}

static void before_fork(void)
{
    struct caller caller = enter();
    sampler.forker = caller;
    sampler.forker_is_sampled = is_running();
    sampler.child_needs_trial = sampler.forker_is_sampled && trial_is_needed();
    writer_before_fork();
}

static void after_fork_in_parent(void)
{
    writer_after_fork(false);
    leave(sampler.forker, 0);
}

static void after_fork_in_child(void)
{
    writer_after_fork(true);
    if (sampler.forker_is_sampled) {
        sampler.pid = getpid();
        if (!sampler.host->children_share_path)
            snprintf(sampler.path + sampler.path_length, sizeof sampler.path - sampler.path_length,
                     ".%d", getpid());
        capture_reset();
        writer_reset_counts();
        threads_start(&sampler.options);
        if ((!sampler.child_needs_trial || trial_starts_thread(sampler.host)) &&
            writer_start(&sampler.options, sampler.host) == 0 && capture_keeps_signal())
            threads_watch(kernel_thread_id(), true);
    }
    leave(sampler.forker, 0);
}

static void follow_forks(void)
{
    forks_follow(before_fork, after_fork_in_parent, after_fork_in_child);
}

static int start_writer(void)
{
    return writer_start(&sampler.options, sampler.host) ?: writer_order(ORDER_OPEN, sampler.path);
}

static int stop(void)
{
    sampler.pid = 0;
    int error = writer_order(ORDER_STOP, nullptr);
    if (error != ENOTCONN)
        writer_join();
    threads_stop();
    capture_stop();
    return error;
}

static int start(const struct cflame_sampler_options *options, const struct host *host)
{
    if (is_running())
        return EALREADY;
    int error = cpu_of_this_build() ? set_options(options) : ENOTSUP;
    if (error || (error = capture_start(&sampler.options)))
        return error;
    sampler.host = host;
    sampler.pid = getpid();
    writer_reset_counts();
    threads_start(&sampler.options);
    error = (host->opens_at_first_sample ? writer_start(&sampler.options, host) : start_writer());
    error = error ?: threads_watch(kernel_thread_id(), false);
    if (error)
        stop();
    return error;
}

int sampler_start(const struct cflame_sampler_options *options, const struct host *host)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int saved_errno = errno;
    pthread_once(&once, follow_forks);
    errno = saved_errno;
    struct caller caller = enter();
    return leave(caller, start(options, host));
}

/* ---- For preloading ---- */

void sampler_watch_this_thread(void)
{
    if (!is_running())
        return;
    struct caller caller = hold_signals();
    threads_watch(kernel_thread_id(), true);
    restore(&caller);
}

void sampler_give_up_signal(void)
{
    if (!is_running())
        return;
    struct caller caller = hold_signals();
    threads_stop();
    sampler.host->signal_was_taken(sampler.path);
    restore(&caller);
}

void sampler_without_writer(void (*action)(void *context), void *context)
{
    struct caller caller;
    bool is_ours = enter_if_running(&caller);
    if (is_ours && writer_order(ORDER_PAUSE, nullptr) != ENOTCONN)
        writer_join();
    if (action)
        action(context);
    if (is_ours)
        leave(caller, start_writer());
}

void sampler_match_writer(void)
{
    struct caller caller;
    if (enter_if_running(&caller) &&
        !leave(caller, writer_has_stream() && writer_has_callers_capabilities()))
        sampler_without_writer(nullptr, nullptr);
}

[[gnu::destructor]] void sampler_finish(void)
{
    struct caller caller;
    if (!enter_if_running(&caller))
        return;
    sampler.pid = 0;
    writer_detach();
    leave(caller, capture_taken() || writer_has_stream() ? writer_order(ORDER_STOP, nullptr) : 0);
}

/* ---- cflame.h ---- */

int cflame_sampler_start(const struct cflame_sampler_options *options)
{
    return sampler_start(options, &linking_host);
}

static int sample_thread(int thread_id, uint64_t timeout)
{
    if (thread_id <= 0 || kernel_signal_thread(thread_id, 0) == ESRCH)
        return ESRCH;
    if (!capture_keeps_signal())
        return EBUSY;
    threads_watch(thread_id, false);
    return capture_thread(thread_id, timeout);
}

int cflame_sample_thread(int thread_id, unsigned timeout_milliseconds)
{
    struct caller caller;
    if (!enter_if_running(&caller))
        return ENOTCONN;
    sigset_t ours; /* which may be among those held, and the thread may be this one */
    sigemptyset(&ours);
    if (!sigismember(&caller.mask, sampler.options.signal))
        sigaddset(&ours, sampler.options.signal);
    kernel_mask_signals(SIG_UNBLOCK, &ours, nullptr);
    return leave(caller, sample_thread(thread_id, timeout_milliseconds * MILLISECOND));
}

int cflame_sampler_flush(void)
{
    struct caller caller;
    return enter_if_running(&caller) ? leave(caller, writer_order(ORDER_FLUSH, nullptr)) : ENOTCONN;
}

int cflame_sampler_rotate(const char *next_path)
{
    struct caller caller;
    if (!enter_if_running(&caller))
        return ENOTCONN;
    return leave(caller, next_path ? writer_order(ORDER_OPEN, next_path) : EINVAL);
}

int cflame_sampler_stop(void)
{
    struct caller caller;
    return enter_if_running(&caller) ? leave(caller, stop()) : ENOTCONN;
}

uint64_t cflame_sampler_written(void)
{
    return writer_samples();
}

uint64_t cflame_sampler_dropped(void)
{
    return capture_dropped();
}
