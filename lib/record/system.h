/* What recording asks of the operating system beyond POSIX. system_portable.c gives the answers
 * that POSIX allows. */
#pragma once

#include <sys/types.h>

#include "lib/base/memory.h"

typedef ARRAY(pid_t) pid_list;

/* In nanoseconds. */
struct cpu_time {
    uint64_t total;
    uint64_t kernel; /* the part of `total` that was spent in the kernel */
};

/* False once a process has begun to exit. */
bool system_process_runs(pid_t pid);

/* The name of a process's program, for the caller to free, or nullptr if it is not known. With
 * `arguments`, its whole command line. */
char *system_process_name(pid_t pid, bool arguments);

/* The CPU time that these processes and their descendants have used so far, leaving out cflame's
 * own. Returns false if that cannot be known, as when one of `pids` has gone. */
bool system_cpu_time(const pid_list *pids, struct cpu_time *time);

/* Lets the other children of this process's parent read its memory, where only ancestors may by
 * default. It lasts through exec. Async-signal-safe. */
void system_allow_tracing(void);

/* Lets a pipe hold more, so that its writer is woken less often. */
void system_widen_pipe(int fd);

/* Puts the calling thread ahead of the workload's, if this user may: samples are lost while those
 * who carry them wait for a core. Async-signal-safe. */
void system_hurry(void);

/* For a process that was forked and will not exec: closes every descriptor but the standard input,
 * and takes a name of its own, so that `pkill cflame` passes it by. Async-signal-safe. */
void system_become_helper(const char *name);
