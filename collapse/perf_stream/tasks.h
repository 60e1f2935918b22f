/* The processes and threads of a recording, as they were at the record being replayed. */
#pragma once

#include "collapse/off_cpu.h"
#include "collapse/perf_stream/maps.h"
#include "lib/format/perf.h"

struct process {
    int32_t pid;
    unsigned threads; /* that refer to it */
    maps code;
    struct image *jit; /* nullptr until it is needed */
    bool generates_code;
    enum runtime runtime;
    uint64_t born; /* the time of its fork or exec; 0 if that was before the recording */
};

/* It is interned as bytes, so the name is padded with NULs. */
struct thread_identity {
    int32_t pid, tid;
    char name[32];
};

struct thread {
    struct thread_identity identity;
    struct process *process;
    struct off_cpu off_cpu;
    uint64_t exit_time;
    bool has_exited;
    struct buffer deferred; /* samples that wait for their user half */
};

/* All zeroes has no tasks. */
struct tasks {
    registry threads, processes;
    uint64_t swept; /* when exited threads were last forgotten */
};

void tasks_deinit(struct tasks *tasks);

/* Returns the thread, making it up if no record has announced it. */
struct thread *tasks_thread(struct tasks *tasks, struct perf_task task);

/* Returns the new thread, which replaces any that had its id. */
struct thread *tasks_fork(struct tasks *tasks, const struct perf_fork *fork, bool copy_maps);

/* An exiting thread is still sampled for a moment, so it is forgotten only a while later. */
void tasks_exit(struct tasks *tasks, struct thread *thread, uint64_t time);

void thread_rename(struct thread *thread, struct slice name);
void thread_exec(struct thread *thread, uint64_t time);
