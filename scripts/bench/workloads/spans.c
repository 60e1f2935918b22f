/* Prints what a span costs, in nanoseconds of CPU time: spans THREADS counter|system */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "lib/cflame/cflame.h"

enum {
    BATCH = 4096, /* fills a thread's buffer, which the next event then writes out */
    ROUNDS = 201,
    MOST_THREADS = 8,
};

enum cost {
    CLOCK_CALLS,
    RECORDING,
    WRITING,
    SWITCHED_OFF,
    COST_COUNT
};

static double costs[MOST_THREADS][COST_COUNT][ROUNDS];
static pthread_barrier_t barrier;

static double cpu_time(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

/* What measureme pays for a span before it records anything. */
static void call_the_clock(int count)
{
    struct timespec time;
    for (int i = 0; i < 2 * count; i++)
        clock_gettime(CLOCK_MONOTONIC, &time);
}

static void make_spans(int count)
{
    for (int i = 0; i < count; i++) {
        CFLAME_SCOPE("span");
        __asm__ volatile("" ::: "memory");
    }
}

/* The threads take each step together. */
static double measure(void (*step)(int), int count)
{
    pthread_barrier_wait(&barrier);
    double start = cpu_time();
    step(count);
    return (cpu_time() - start) / BATCH;
}

static void *run_rounds(void *own_costs)
{
    double (*own)[ROUNDS] = own_costs;
    make_spans(1);
    for (int round = 0; round < ROUNDS; round++) {
        own[CLOCK_CALLS][round] = measure(call_the_clock, BATCH - 1);
        own[RECORDING][round] = measure(make_spans, BATCH - 1);
        own[WRITING][round] = measure(make_spans, 1);
    }
    if (pthread_barrier_wait(&barrier) != 0 && cflame_spans_stop() != 0)
        abort();
    for (int round = 0; round < ROUNDS; round++)
        own[SWITCHED_OFF][round] = measure(make_spans, BATCH);
    return nullptr;
}

int main(int count, char **words)
{
    long threads = count == 3 ? strtol(words[1], nullptr, 10) : 0;
    if (threads < 1 || threads > MOST_THREADS)
        return 2;
    struct cflame_spans_options options = {sizeof options, nullptr,
                                           strcmp(words[2], "system") == 0};
    if (cflame_spans_start("spans.mm_profdata", &options) != 0)
        return 1;
    pthread_t workers[MOST_THREADS];
    pthread_barrier_init(&barrier, nullptr, threads);
    for (int i = 0; i < threads; i++)
        pthread_create(&workers[i], nullptr, run_rounds, costs[i]);
    for (int i = 0; i < threads; i++)
        pthread_join(workers[i], nullptr);

    for (int cost = 0; cost < COST_COUNT; cost++) {
        double sum = 0;
        for (int i = 0; i < threads * ROUNDS; i++)
            sum += costs[i / ROUNDS][cost][i % ROUNDS];
        printf("%f\n", sum / (double)(threads * ROUNDS));
    }
    return 0;
}
