/* Waits in two ways, and prints how many nanoseconds each took. */
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static long long now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

__attribute__((always_inline)) static inline void nap(const char *name, int times, int microseconds)
{
    long long start = now();
    for (int i = 0; i < times; i++)
        usleep(microseconds);
    printf("%s %lld\n", name, now() - start);
}

__attribute__((noinline)) static void long_sleep(void)
{
    nap(__func__, 1, 300000);
}

__attribute__((noinline)) static void short_sleeps(void)
{
    nap(__func__, 60, 5000);
}

int main(void)
{
    long_sleep();
    short_sleeps();
    return 0;
}
