/* The sampler in a program that knows nothing of it: starting up, and the libc calls that would
 * otherwise lose samples. */
#include <stddef.h>
#include <stdlib.h>

#include "lib/cflame/preload/connection.h"
#include "lib/cflame/preload/originals.h"
#include "lib/cflame/sampler/capture.h"
#include "lib/cflame/sampler/kernel.h"
#include "lib/cflame/sampler/sampler.h"
#include "lib/format/preload.h"

/* libc declares these with parameter names that are reserved to it.
 * NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

static struct host host;
static pthread_key_t main_thread_key;
static atomic_bool owns_signal;
static _Atomic uint64_t unloads;

/* ---- Threads, which may end before the writer would find them ---- */

struct thread_start {
    void *(*function)(void *);
    void *argument;
};

static void *begin_thread(void *allocated)
{
    struct thread_start start = *(struct thread_start *)allocated;
    free(allocated);
    sampler_watch_this_thread();
    return start.function(start.argument);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*function)(void *),
                   void *argument)
{
    if (!owns_signal)
        return original()->pthread_create(thread, attributes, function, argument);
    struct thread_start *start = malloc(sizeof *start);
    if (!start)
        return EAGAIN;
    *start = (struct thread_start){function, argument};
    int error = original()->pthread_create(thread, attributes, begin_thread, start);
    if (error)
        free(start);
    return error;
}

/* These two are not exported, and serve only the writer. A sanitizer that is linked into the
 * program would be called first, and dies of a thread that it did not see start. */
int pthread_join(pthread_t thread, void **result)
{
    return original()->pthread_join(thread, result);
}

int pthread_detach(pthread_t thread)
{
    return original()->pthread_detach(thread);
}

/* ---- Masks: many programs block every signal in their workers ---- */

static const sigset_t *sparing_ours(int how, const sigset_t *set, sigset_t *copy)
{
    if (!set || how == SIG_UNBLOCK || !owns_signal)
        return set;
    *copy = *set;
    sigdelset(copy, SAMPLER_SIGNAL);
    return copy;
}

int pthread_sigmask(int how, const sigset_t *set, sigset_t *before)
{
    sigset_t copy;
    return original()->pthread_sigmask(how, sparing_ours(how, set, &copy), before);
}

int sigprocmask(int how, const sigset_t *set, sigset_t *before)
{
    sigset_t copy;
    return original()->sigprocmask(how, sparing_ours(how, set, &copy), before);
}

/* ---- Handlers of the program's own, which must not get our timers' signals ---- */

static void make_way(int number, sighandler_t handler)
{
    if (number == SAMPLER_SIGNAL && owns_signal && capture_is_rival(handler))
        sampler_give_up_signal();
}

int sigaction(int number, const struct sigaction *action, struct sigaction *before)
{
    if (action)
        make_way(number, action->sa_handler);
    return original()->sigaction(number, action, before);
}

sighandler_t signal(int number, sighandler_t handler)
{
    make_way(number, handler);
    return original()->signal(number, handler);
}

/* ---- Alternate stacks, which older programs size for the registers of older CPUs ---- */

int sigaltstack(const stack_t *stack, stack_t *before)
{
    if (stack)
        capture_mind_signal_stack(stack);
    return original()->sigaltstack(stack, before);
}

/* ---- The end of a library, a program or a process ---- */

/* Most children of a shell get here without a sample, and need not wait for the writer. */
static void flush(void)
{
    if (capture_taken())
        cflame_sampler_flush();
}

int dlclose(void *library)
{
    flush();
    unloads++;
    int result = original()->dlclose(library);
    unloads++;
    flush();
    return result;
}

int execve(const char *path, char *const arguments[], char *const environment[])
{
    flush();
    return original()->execve(path, arguments, environment);
}

int execv(const char *path, char *const arguments[])
{
    flush();
    return original()->execv(path, arguments);
}

int execvp(const char *name, char *const arguments[])
{
    flush();
    return original()->execvp(name, arguments);
}

int execvpe(const char *name, char *const arguments[], char *const environment[])
{
    flush();
    return original()->execvpe(name, arguments, environment);
}

int fexecve(int fd, char *const arguments[], char *const environment[])
{
    flush();
    return original()->fexecve(fd, arguments, environment);
}

void _exit(int status)
{
    sampler_finish();
    original()->_exit(status);
    unreachable();
}

void _Exit(int status)
{
    _exit(status);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* ---- Starting up ---- */

static void show_descriptors([[maybe_unused]] void *unused)
{
    host.hides_descriptors = false;
}

/* After the main thread's pthread_exit(), the writer may be the last thread. It then runs exit(),
 * which must find the program's descriptors to flush its output. */
static void end_main_thread(void *unused)
{
    sampler_without_writer(show_descriptors, unused);
}

static void mark_main_thread(void)
{
    pthread_setspecific(main_thread_key, &host);
}

/* Not from the loader, whose lock may be held by a thread that a signal has sent to _exit(). */
static struct library_changes count_unloads(void)
{
    return (struct library_changes){.unloads = unloads};
}

static void give_up_signal(const char *path)
{
    owns_signal = false;
    connection_report_signal(path);
}

static unsigned number_in_environment(const char *name)
{
    return (unsigned)strtoul(getenv(name) ?: "", nullptr, 10);
}

[[gnu::weak]] extern void thread_sanitizer(void) __asm__("__tsan_init");

/* It holds signals back until their stacks are gone, and dies of threads that it did not start.
 * When gcc links it statically, it exports only the calls that it takes over. No other sanitizer
 * takes over this one. */
static bool has_thread_sanitizer(void)
{
    static const char call[] = "pthread_barrier_destroy";
    return thread_sanitizer || dlsym(RTLD_DEFAULT, call) != dlsym(RTLD_NEXT, call);
}

[[gnu::constructor]] static void start(void)
{
    if (has_thread_sanitizer())
        return;
    int saved_errno = errno;
    host = (struct host){connection_open,
                         count_unloads,
                         original()->pthread_create,
                         give_up_signal,
                         .children_share_path = true,
                         .gives_up_at_error = true,
                         .hides_descriptors = true};
    /* The command itself reports at once, so that cflame knows that it was entered. */
    host.opens_at_first_sample = (unsigned)getppid() != number_in_environment(PRELOAD_RECORDER);
    struct cflame_sampler_options options = {
        .size = sizeof options,
        .path = secure_getenv(PRELOAD_SOCKET),
        .frequency = number_in_environment(PRELOAD_FREQUENCY),
        .stack_size = number_in_environment(PRELOAD_STACK_SIZE),
    };
    int error =
        pthread_key_create(&main_thread_key, end_main_thread) ?: sampler_start(&options, &host);
    if (error == EBUSY)
        connection_report_signal(options.path);
    if (!error) {
        owns_signal = true;
        sigset_t ours; /* the mask is inherited */
        sigemptyset(&ours);
        sigaddset(&ours, SAMPLER_SIGNAL);
        kernel_mask_signals(SIG_UNBLOCK, &ours, nullptr);
        mark_main_thread();
        pthread_atfork(nullptr, nullptr, mark_main_thread);
    }
    errno = saved_errno;
}
