/* The command that the user asked to have profiled.
 *
 * It is forked and then held just before exec, so that a recorder can attach to it first. It stays
 * in our process group and inherits all that we inherited: descriptors, environment, limits, signal
 * mask and dispositions. So hold it before changing any of those, and before starting a thread.
 * If cflame dies while it is held, it never runs. */
#pragma once

#include "lib/record/child.h"
#include "lib/record/system.h"

struct workload {
    const char *name;
    pid_t pid; /* 0 if there is no workload */
    int gate;  /* a socket: a byte from us releases it; from it comes the errno of a failed exec */
    bool released, ended;

    /* Once it has ended: */
    int status;               /* as from wait() */
    struct cpu_time cpu_time; /* with that of the children that it waited for */
};

/* Says whether exec would find the program. The error's system code says why not. */
[[nodiscard]] struct error *workload_check(const char *name);

/* The exceptions to what it inherits. */
struct workload_setup {
    const word_list *environment; /* "NAME=value" words */
    const int *streams; /* optional: its three standard descriptors, of which 0 leaves it ours */
    void (*before_exec)(void); /* optional, and async-signal-safe */
};

/* `argv` ends with nullptr and must outlive the workload. */
[[nodiscard]] struct error *workload_hold(struct workload *workload, const char *const *argv,
                                          struct workload_setup setup);

void workload_release(struct workload *workload);

/* Reaps the workload if it has ended. Returns the signal that has newly stopped it, or 0. */
int workload_poll(struct workload *workload);

/* Does nothing once the workload has been reaped, since its PID may be another's by then. */
void workload_signal(const struct workload *workload, int number);

/* Why the workload never ran, if it has ended and exec failed. */
[[nodiscard]] struct error *workload_exec_error(const struct workload *workload);

/* Ends a workload that is still held. One that was released runs on. */
void workload_deinit(struct workload *workload);
