/* Uses libcflame's spans in the way that its argument names, and checks what the calls return. */
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "lib/cflame/cflame.h"

/* The call must give `expected`, and leave errno alone. */
#define EXPECT(call, expected)                                                                     \
    do {                                                                                           \
        errno = EDOM;                                                                              \
        int returned = (call);                                                                     \
        assert(returned == (expected) && errno == EDOM);                                           \
    } while (0)

static void start(const char *path)
{
    EXPECT(cflame_spans_start(path, nullptr), 0);
}

static void make_spans(int count)
{
    errno = EDOM;
    for (int i = 0; i < count; i++) {
        CFLAME_SCOPE("outer");
        CFLAME_NAMED_SCOPE(inner, "inner");
        if (i % 100 == 0)
            cflame_span_argument(&inner, "argument");
    }
    assert(errno == EDOM);
}

static long long now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

/* Prints the least and the most that the span can have lasted. */
static void time_a_span(bool system_clock)
{
    struct cflame_spans_options options = {sizeof options, "my\"tool\\ -x\n\xff", system_clock};
    EXPECT(cflame_spans_start("out", &options), 0);
    make_spans(1);
    long long before = now();
    CFLAME_NAMED_SCOPE(span, "sleep");
    long long begun = now();
    usleep(100000);
    long long ending = now();
    cflame_span_end(&span);
    printf("%lld %lld %d\n", ending - begun, now() - before, getpid());
}

static void cycle_counter(void)
{
    time_a_span(false);
}

static void system_clock(void)
{
    time_a_span(true);
}

static void span_of(cflame_string label)
{
    struct cflame_span span = cflame_span_begin(CFLAME_STRING("kind"), label);
    cflame_span_end(&span);
}

static void names(void)
{
    cflame_string early = cflame_intern("early"), first = cflame_reserve(4);
    start("out");
    EXPECT(cflame_spans_start("other", nullptr), EALREADY);
    for (cflame_string id = first; id < first + 4; id++)
        span_of(id);
    EXPECT(cflame_spans_flush(), 0);
    EXPECT(cflame_name(first, 3, "bulk"), 0);
    EXPECT(cflame_name(first, 1, "renamed"), 0);
    EXPECT(cflame_name(first, 5, "too many"), EINVAL);
    EXPECT(cflame_name(early, 1, "interned"), EINVAL);
    EXPECT(cflame_reserve(100000000), 0);

    char text[5000] = "";
    for (int i = 0; i < 40000; i++) {
        snprintf(text, sizeof text, "name %d", i % 20000);
        span_of(cflame_intern(text));
    }
    EXPECT(cflame_intern("early") == early, true);
    span_of(cflame_intern("é\xff\xfe\x1e\xed\xa0\x80\xc0\x80😀\xe2\x82"));
    for (size_t i = 0; i + 3 < sizeof text; i += 3)
        memcpy(text + i, "€", 4);
    span_of(cflame_intern(text));

    struct cflame_span span = cflame_span_begin(early, first);
    span.label = early;
    cflame_span_end(&span);
    CFLAME_INTEGER("huge", UINT64_MAX);
}

static void switching(void)
{
    make_spans(1);
    EXPECT(cflame_spans_start("no/such/folder", nullptr), ENOENT);
    start("out");
    CFLAME_NAMED_SCOPE(across_pause, "across the pause");
    cflame_spans_pause(true);
    make_spans(10);
    cflame_span_end(&across_pause);
    cflame_spans_pause(false);
    make_spans(100);
    CFLAME_NAMED_SCOPE(across_files, "across files");
    EXPECT(cflame_spans_stop(), 0);
    start("second");
    cflame_span_end(&across_files);
    make_spans(1000);
}

static void record_at_thread_end(void *unused)
{
    CFLAME_SCOPE("destructor");
    (void)unused;
}

static void *work(void *key)
{
    pthread_setspecific(*(pthread_key_t *)key, key);
    pthread_cancel(pthread_self()); /* which no call of the library's may act on */
    make_spans(5000);
    EXPECT(cflame_spans_flush(), 0);
    return nullptr;
}

static atomic_bool is_done;

static void *keep_flushing(void *unused)
{
    while (!is_done) {
        EXPECT(cflame_spans_flush(), 0);
        usleep(100);
    }
    return unused;
}

static void threads(void)
{
    start("out");
    pthread_key_t key;
    pthread_key_create(&key, record_at_thread_end);
    pthread_t flusher, workers[4];
    pthread_create(&flusher, nullptr, keep_flushing, nullptr);
    for (int round = 0; round < 5; round++) {
        for (int i = 0; i < 4; i++)
            pthread_create(&workers[i], nullptr, work, &key);
        for (int i = 0; i < 4; i++)
            pthread_join(workers[i], nullptr);
    }
    is_done = true;
    pthread_join(flusher, nullptr);
}

static void forks(void)
{
    start("out");
    pthread_t flusher;
    pthread_create(&flusher, nullptr, keep_flushing, nullptr);
    for (int i = 0; i < 10; i++) {
        CFLAME_NAMED_SCOPE(span, "fork");
        pid_t child = fork();
        if (child == 0) {
            make_spans(5000);
            start("child");
            cflame_span_end(&span);
            make_spans(7);
            _exit(cflame_spans_stop());
        }
        int status;
        waitpid(child, &status, 0);
        assert(status == 0);
    }
    is_done = true;
    pthread_join(flusher, nullptr);
}

static void fail_with(int error)
{
    make_spans(50000);
    EXPECT(cflame_spans_are_on(), false);
    EXPECT(cflame_spans_flush(), error);
    EXPECT(cflame_spans_stop(), error);
}

static void full_disk(void)
{
    EXPECT(cflame_spans_start("/dev/full", nullptr), ENOSPC);
    start("out");
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){400000, 400000});
    fail_with(EFBIG);
}

static void closed_pipe(void)
{
    int ends[2];
    char path[32];
    EXPECT(pipe(ends), 0);
    snprintf(path, sizeof path, "/dev/fd/%d", ends[1]);
    start(path);
    close(ends[0]);
    fail_with(EPIPE);
}

static void reused_descriptor(void)
{
    int own = open("own", O_WRONLY | O_CREAT, 0600), next = dup(own);
    close(next);
    start("out");
    dup2(own, next);
    fail_with(EBADF);
    EXPECT(close(next), 0);
}

static void closed_output(void)
{
    close(STDOUT_FILENO);
    start("out");
    puts("stray");
    fflush(stdout);
    make_spans(10);
}

static void killed(void)
{
    start("out");
    make_spans(10000);
    EXPECT(cflame_spans_flush(), 0);
    make_spans(10);
    raise(SIGKILL);
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {
        {"cycle-counter", cycle_counter},
        {"system-clock", system_clock},
        {"names", names},
        {"switching", switching},
        {"threads", threads},
        {"forks", forks},
        {"full-disk", full_disk},
        {"closed-pipe", closed_pipe},
        {"reused-descriptor", reused_descriptor},
        {"closed-output", closed_output},
        {"killed", killed},
    };
    for (size_t i = 0; count == 2 && i < sizeof cases / sizeof *cases; i++)
        if (strcmp(words[1], cases[i].name) == 0) {
            cases[i].run();
            return 0;
        }
    return 2;
}
