/* A program in two versions: from "old" to "new", one function halves, one is removed, one is new
 * and one is unchanged. With "slow", it is the old version with more work in one function.
 *
 * Each function runs for a set CPU time, so the right answer holds on a busy machine too. */
#include <string.h>
#include <time.h>

static volatile unsigned long sink;

static long cpu_milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

#define WORKER(name)                                                                               \
    __attribute__((noinline)) static void name(long milliseconds)                                  \
    {                                                                                              \
        for (long end = cpu_milliseconds() + milliseconds; cpu_milliseconds() < end;)              \
            for (unsigned long i = 0; i < 200000; i++)                                             \
                sink = i * __LINE__;                                                               \
    }

WORKER(halves)
WORKER(removed)
WORKER(added)
WORKER(unchanged)

int main(int argc, char **argv)
{
    const char *version = argc > 1 ? argv[1] : "old";
    long unit = argc > 2 ? 10 : 100; /* any second argument makes it brief */
    if (strcmp(version, "new") == 0) {
        halves(2 * unit);
        added(unit);
    } else {
        halves(4 * unit);
        removed(unit);
    }
    unchanged(strcmp(version, "slow") == 0 ? 6 * unit : 2 * unit);
    return 0;
}
