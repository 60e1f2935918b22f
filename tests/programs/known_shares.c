/* Spends known shares of its CPU time in known functions: 50% in half, 30% in the inlined
 * three_tenths, and 20% in fifth, which libc's qsort calls. The argument is the milliseconds to
 * run. */
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

#define INLINED static inline __attribute__((always_inline))
#define CALLED static __attribute__((noinline))

static volatile uint64_t sink;
static int64_t deadline;

static int64_t cpu_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* Each deadline follows from the last, so that overshooting does not add up. */
INLINED void spin(int milliseconds)
{
    deadline += milliseconds * INT64_C(1000000);
    while (cpu_time() < deadline)
        for (int i = 0; i < 50000; i++)
            sink = sink * 31 + 7;
}

CALLED void half(void)
{
    spin(100);
}

INLINED void three_tenths(void)
{
    spin(60);
}

CALLED int fifth(const void *a, const void *b)
{
    spin(40);
    return a != b;
}

CALLED void one_round(void)
{
    int pair[2] = {0};
    half();
    three_tenths();
    qsort(pair, 2, sizeof *pair, fifth);
    sink += (uint64_t)pair[0];
}

int main(int argc, char **argv)
{
    deadline = cpu_time();
    for (long left = argc > 1 ? strtol(argv[1], nullptr, 10) : 1000; left > 0; left -= 200)
        one_round();
    return 0;
}
