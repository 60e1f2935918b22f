/* Runs, sleeps and blocks in several ways, and prints how many microseconds each phase took. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "burn.h"

enum {
    PHASE = 400000 /* microseconds */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int ends[2];

CALLED void phase_burn(void)
{
    burn(PHASE);
}

CALLED void phase_long_sleep(void)
{
    sink += (uint64_t)usleep(PHASE);
}

CALLED void phase_short_sleeps(void)
{
    for (int i = 0; i < 400; i++)
        sink += (uint64_t)usleep(PHASE / 400);
}

CALLED void phase_lock(void)
{
    sink += (uint64_t)pthread_mutex_lock(&lock);
}

CALLED void phase_pipe(void)
{
    char byte;
    sink += (uint64_t)read(ends[0], &byte, 1);
}

static void *hold_then_write(void *barrier)
{
    pthread_mutex_lock(&lock);
    pthread_barrier_wait(barrier);
    usleep(PHASE);
    pthread_mutex_unlock(&lock);
    usleep(PHASE);
    sink += (uint64_t)write(ends[1], "!", 1);
    return nullptr;
}

static void time_phase(const char *name, void (*phase)(void))
{
    int64_t began = microseconds(CLOCK_MONOTONIC);
    phase();
    printf("%s %ld\n", name, (long)(microseconds(CLOCK_MONOTONIC) - began));
}

int main(void)
{
    time_phase("phase_burn", phase_burn);
    time_phase("phase_long_sleep", phase_long_sleep);
    time_phase("phase_short_sleeps", phase_short_sleeps);

    pthread_barrier_t barrier;
    pthread_t other;
    if (pipe(ends) != 0 || pthread_barrier_init(&barrier, nullptr, 2) != 0 ||
        pthread_create(&other, nullptr, hold_then_write, &barrier) != 0)
        abort();
    pthread_barrier_wait(&barrier);
    time_phase("phase_lock", phase_lock);
    time_phase("phase_pipe", phase_pipe);
    return pthread_join(other, nullptr);
}
