/* Choosing perf's rate, stack copy and buffers to suit the machine. */
#pragma once

#include "lib/record/recorder.h"

enum {
    SMALLEST_RING = 128 << 10 /* twice the largest record */
};

struct perf_machine {
    unsigned cpus;        /* online: perf maps a buffer for each */
    unsigned usable_cpus; /* how many the target can keep busy */
    uint64_t lockable;    /* bytes, over all CPUs */
    uint64_t page_size;
    unsigned top_frequency; /* the kernel's limit */
};

struct perf_plan {
    unsigned frequency;
    unsigned stack_size; /* 0 for frame pointers */
    uint64_t ring_size;  /* bytes for each CPU; a power of two */
};

/* What the request states is kept. The rest is as much as perf can deliver with every core busy. */
struct perf_plan perf_plan(const struct request *request, const struct perf_machine *machine);
