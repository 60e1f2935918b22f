/* linked SCENE [ARGUMENT...] samples itself through cflame.h, into out.perf. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../burn.h"
#include "lib/cflame/cflame.h"
#include "scenes.h"

static sem_t ready, finished;
static _Atomic int helper_id;

static int start(enum cflame_clock clock)
{
    return cflame_sampler_start(
        &(struct cflame_sampler_options){sizeof(struct cflame_sampler_options), "out.perf", clock});
}

CALLED void in_main(int milliseconds)
{
    burn(milliseconds * 1000);
}

CALLED void in_child(void)
{
    burn(100001);
}

CALLED void *blocked_thread(void *mask)
{
    pthread_sigmask(SIG_BLOCK, mask, nullptr);
    helper_id = gettid();
    sem_post(&ready);
    while (sem_wait(&finished) != 0)
        ;
    return nullptr;
}

CALLED void *older_thread(void *unused)
{
    blocked_thread(nullptr);
    burn(200000);
    return unused;
}

CALLED void *newer_thread(void *unused)
{
    pthread_setname_np(pthread_self(), "newer");
    burn(300000);
    return unused;
}

static pthread_t start_helper(void *(*run)(void *), void *argument)
{
    pthread_t thread;
    EXPECT(pthread_create(&thread, nullptr, run, argument) == 0);
    while (sem_wait(&ready) != 0)
        ;
    return thread;
}

static void end_helper(pthread_t thread)
{
    sem_post(&finished);
    pthread_join(thread, nullptr);
}

static void threads(char **arguments)
{
    pthread_t older = start_helper(older_thread, nullptr), newer;
    EXPECT(start(CFLAME_CLOCK_CPU) == 0 &&
           pthread_create(&newer, nullptr, newer_thread, arguments) == 0);
    in_main(100);
    end_helper(older);
    pthread_join(newer, nullptr);
    EXPECT(usleep(100000) == 0 && cflame_sampler_stop() == 0);
}

static void wall(char **arguments)
{
    (void)arguments;
    pthread_t helper = start_helper(blocked_thread, nullptr);
    EXPECT(start(CFLAME_CLOCK_WALL) == 0);
    int64_t began = microseconds(CLOCK_MONOTONIC);
    in_main(300);
    printf("%" PRId64 "\n", (microseconds(CLOCK_MONOTONIC) - began) / 1000);
    EXPECT(cflame_sampler_stop() == 0);
    end_helper(helper);
}

static void requests(char **arguments)
{
    (void)arguments;
    EXPECT(start(CFLAME_CLOCK_NONE) == 0);
    pthread_t helper = start_helper(blocked_thread, nullptr);
    for (int i = 0; i < 5; i++)
        EXPECT(cflame_sample_thread(helper_id, 30000) == 0);
    EXPECT(cflame_sample_thread(gettid(), 30000) == 0);
    end_helper(helper);
    int error = cflame_sample_thread(helper_id, 50);
    EXPECT(error == ESRCH || error == ETIMEDOUT);

    sigset_t all;
    sigfillset(&all);
    helper = start_helper(blocked_thread, &all);
    EXPECT(cflame_sample_thread(helper_id, 50) == ETIMEDOUT);
    end_helper(helper);

    EXPECT(cflame_sampler_stop() == 0 && cflame_sampler_written() == 6);
}

/* Each of many requests must be in exactly one file. */
static void *request_many(void *unused)
{
    for (int i = 0; i < 200; i++, usleep(200))
        EXPECT(cflame_sample_thread(gettid(), 30000) == 0);
    return unused;
}

static void rotation(char **arguments)
{
    pthread_t thread;
    EXPECT(start(CFLAME_CLOCK_NONE) == 0 &&
           pthread_create(&thread, nullptr, request_many, nullptr) == 0);
    EXPECT(cflame_sampler_rotate("no/such/folder") == ENOENT);
    for (; *arguments; arguments++, usleep(10000))
        EXPECT(cflame_sampler_rotate(*arguments) == 0);
    pthread_join(thread, nullptr);
}

static void forking(char **arguments)
{
    (void)arguments;
    EXPECT(start(CFLAME_CLOCK_CPU) == 0);
    in_main(100);
    pid_t child = fork();
    if (child == 0)
        in_child();
    else
        EXPECT(waitpid(child, nullptr, 0) == child && printf("%d", child));
}

static void plugins(char **paths)
{
    EXPECT(start(CFLAME_CLOCK_CPU) == 0);
    for (; *paths; paths++) {
        void *library = dlopen(*paths, RTLD_NOW);
        ((void (*)(int))dlsym(library, "plugin_run"))(150000);
        EXPECT(cflame_sampler_flush() == 0 && dlclose(library) == 0 && cflame_sampler_flush() == 0);
    }
}

static void killed(char **arguments)
{
    (void)arguments;
    EXPECT(start(CFLAME_CLOCK_CPU) == 0);
    in_main(200);
    EXPECT(cflame_sampler_flush() == 0);
    raise(SIGKILL);
}

static void full_disk(char **arguments)
{
    (void)arguments;
    EXPECT(start(CFLAME_CLOCK_CPU) == 0 && cflame_sampler_rotate("/dev/full") == ENOSPC);
    in_main(20);
    EXPECT(cflame_sampler_flush() == ENOSPC && cflame_sampler_rotate("out.perf") == ENOSPC);
    in_main(100);
    EXPECT(cflame_sampler_flush() == 0);

    /* A limit on file size cuts a write short, as a disk does that fills up. */
    rlim_t limit = (rlim_t)lseek(open("out.perf", O_RDONLY), 0, SEEK_END) + 101;
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){limit, limit});
    in_main(50);
    EXPECT(cflame_sampler_flush() == EFBIG && cflame_sampler_stop() == EFBIG);
}

static void small_signal_stack(char **arguments)
{
    (void)arguments;
    use_signal_stack(SMALLEST_SIGNAL_STACK);
    EXPECT(start(CFLAME_CLOCK_CPU) == 0);
    in_main(100);
}

static void closed_output(char **arguments)
{
    (void)arguments;
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){256, 256});
    close(STDOUT_FILENO);
    EXPECT(start(CFLAME_CLOCK_NONE) == 0 && write(STDOUT_FILENO, "stray", 5) < 0);
}

static void own_handler(int number)
{
    (void)number;
}

static void refusals(char **arguments)
{
    (void)arguments;
    errno = EDOM;
    EXPECT(cflame_sampler_flush() == ENOTCONN && cflame_sampler_stop() == ENOTCONN);
    EXPECT(cflame_sampler_start(nullptr) == EINVAL && start(99) == EINVAL);
    struct cflame_sampler_options nowhere = {sizeof nowhere, "no/such/folder"};
    EXPECT(cflame_sampler_start(&nowhere) == ENOENT);
    EXPECT(start(CFLAME_CLOCK_CPU) == 0 && start(CFLAME_CLOCK_WALL) == EALREADY);
    EXPECT(cflame_sampler_stop() == 0 && errno == EDOM);

    EXPECT(signal(SIGURG, own_handler) == SIG_DFL && start(CFLAME_CLOCK_CPU) == EBUSY);
    EXPECT(signal(SIGURG, SIG_DFL) == own_handler && start(CFLAME_CLOCK_CPU) == 0);
    signal(SIGURG, own_handler);
    EXPECT(cflame_sampler_stop() == EBUSY && signal(SIGURG, SIG_DFL) == own_handler);
}

static sigset_t mask_in_fork;

static void note_mask(void)
{
    pthread_sigmask(SIG_SETMASK, nullptr, &mask_in_fork);
}

static bool fork_blocks(int number)
{
    pid_t child = fork();
    if (child == 0)
        _exit(0);
    EXPECT(waitpid(child, nullptr, 0) == child);
    return sigismember(&mask_in_fork, number);
}

/* A handler that is registered first runs while the sampler is still holding signals back. */
static void child_signal(char **arguments)
{
    (void)arguments;
    EXPECT(pthread_atfork(nullptr, note_mask, nullptr) == 0 && start(CFLAME_CLOCK_CPU) == 0);
    EXPECT(fork_blocks(SIGTERM) && !fork_blocks(SIGCHLD));
    signal(SIGCHLD, own_handler);
    EXPECT(fork_blocks(SIGCHLD));
}

static bool is_loader_broken;

/* Stands in for glibc in a child that was forked in the midst of dlopen(), which is too rare. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved
int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*function)(void *),
                   void *argument)
{
    if (is_loader_broken) {
        dprintf(STDERR_FILENO, "Inconsistency detected by ld.so\n");
        _exit(127);
    }
    typeof(pthread_create) *real =
        dlsym(RTLD_DEFAULT, "__interceptor_pthread_create") ?: dlsym(RTLD_NEXT, "pthread_create");
    return real(thread, attributes, function, argument);
}

static void break_loader(void)
{
    is_loader_broken = true;
}

static void *idle(void *unused)
{
    for (;;)
        pause();
    return unused;
}

static void fail_on_signal(int number)
{
    _exit(number);
}

static void fork_beside_thread(char **arguments)
{
    pthread_t thread;
    EXPECT(!*arguments || pthread_atfork(nullptr, nullptr, break_loader) == 0);
    EXPECT(start(CFLAME_CLOCK_CPU) == 0 && pthread_create(&thread, nullptr, idle, nullptr) == 0);
    signal(SIGCHLD, fail_on_signal);
    pid_t child = fork();
    if (child == 0) {
        in_child();
        EXPECT(wait(nullptr) < 0 && cflame_sampler_flush() == (*arguments ? ENOTCONN : 0));
        _exit(0);
    }
    signal(SIGCHLD, SIG_DFL);
    int status;
    EXPECT(waitpid(child, &status, 0) == child && status == 0 && printf("%d", child));
}

int main(int argc, char **argv)
{
    static const struct scene scenes[] = {
        {"threads", threads},
        {"wall", wall},
        {"requests", requests},
        {"rotation", rotation},
        {"fork", forking},
        {"child-signal", child_signal},
        {"fork-beside-thread", fork_beside_thread},
        {"plugins", plugins},
        {"killed", killed},
        {"full-disk", full_disk},
        {"refusals", refusals},
        {"closed-output", closed_output},
        {"small-signal-stack", small_signal_stack},
        {nullptr},
    };
    EXPECT(argc > 1 && sem_init(&ready, 0, 0) == 0 && sem_init(&finished, 0, 0) == 0);
    return play_scene(scenes, argv);
}
