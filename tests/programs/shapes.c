/* Workloads of several shapes: shapes SHAPE COUNT MICROSECONDS. Those to attach to say "ready". */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "burn.h"

static long count, length;

static void say_ready(void)
{
    puts("ready");
    fflush(stdout);
    alarm(100); /* in case the test dies */
}

CALLED void *in_thread(void *argument)
{
    burn(length);
    return argument;
}

CALLED void *idle_thread(void *argument)
{
    pause();
    return argument;
}

CALLED void in_child(void)
{
    burn(length);
}

CALLED void early(void)
{
    burn(length);
}

CALLED void late(void)
{
    burn(length);
}

static pthread_t *start_threads(void *(*run)(void *))
{
    static pthread_t threads[1000];
    for (long i = 0; i < count; i++)
        if (pthread_create(&threads[i], nullptr, run, nullptr) != 0)
            abort();
    return threads;
}

static void threads(void)
{
    pthread_t *started = start_threads(in_thread);
    for (long i = 0; i < count; i++)
        pthread_join(started[i], nullptr);
}

static void idle_threads(void)
{
    start_threads(idle_thread);
    say_ready();
    pause();
}

static void forks(void)
{
    for (long i = 0; i < count; i++) {
        if (fork() == 0) {
            in_child();
            _exit(0);
        }
        wait(nullptr);
    }
}

/* Leaves a child behind, which lives until its standard input ends. */
static void orphan(void)
{
    if (fork() == 0) {
        close(STDOUT_FILENO);
        close(STDERR_FILENO);
        _exit(getchar() == EOF);
    }
    early();
}

CALLED void forever(void)
{
    say_ready();
    for (;;)
        burn(1000);
}

static void *outlive(void *main_thread)
{
    pthread_join(*(pthread_t *)main_thread, nullptr);
    forever();
    return nullptr;
}

static void without_main_thread(void)
{
    static pthread_t main_thread, other;
    main_thread = pthread_self();
    pthread_create(&other, nullptr, outlive, &main_thread);
    pthread_exit(nullptr);
}

/* Sleeps for COUNT milliseconds between two burns. */
static void two_parts(void)
{
    early();
    usleep((useconds_t)count * 1000);
    late();
}

static void in_kernel(void)
{
    static char block[1 << 20];
    int zero = open("/dev/zero", O_RDONLY);
    while (microseconds(CLOCK_THREAD_CPUTIME_ID) < length)
        sink += (uint64_t)read(zero, block, sizeof block);
}

/* Each level takes over a kilobyte of stack. */
CALLED void descend(long levels)
{
    volatile char padding[1024];
    for (size_t i = 0; i < sizeof padding; i++)
        padding[i] = 1;
    if (levels)
        descend(levels - 1);
    else
        burn(length);
    sink += (uint64_t)padding[0];
}

static void deep(void)
{
    descend(count);
}

/* Leaves the kernel COUNT megabytes to free in the middle of an exec. */
static void heavy_exec(void)
{
    size_t size = (size_t)count << 20;
    char *block = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(block, size, MADV_NOHUGEPAGE);
    memset(block, 1, size);
    execlp("true", "true", nullptr);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } shapes[] = {
        {"threads", threads},       {"idle-threads", idle_threads},
        {"forks", forks},           {"orphan", orphan},
        {"forever", forever},       {"two-parts", two_parts},
        {"in-kernel", in_kernel},   {"deep", deep},
        {"heavy-exec", heavy_exec}, {"without-main-thread", without_main_thread},
    };
    count = argc > 2 ? strtol(argv[2], nullptr, 10) : 0;
    length = argc > 3 ? strtol(argv[3], nullptr, 10) : 0;
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        if (argc > 1 && strcmp(argv[1], shapes[i].name) == 0) {
            shapes[i].run();
            printf("used %ld us\n", (long)microseconds(CLOCK_PROCESS_CPUTIME_ID));
            return 0;
        }
    }
    return 2;
}
