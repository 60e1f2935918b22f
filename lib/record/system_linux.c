/* system.h, on Linux. */
#include "lib/record/system.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/record/proc_linux.h"

enum {
    WIDE_PIPE = 1 << 20 /* the most that an ordinary user may ask for by default */
};

#define SHORTEST_TURN (100 * MICROSECOND)

/* The struct sched_attr of sched_setattr(2), which glibc declares only since 2.41. */
struct scheduling {
    uint32_t size, policy;
    uint64_t flags;
    int32_t niceness;
    uint32_t priority;
    uint64_t runtime, deadline, period;
};

struct process {
    pid_t pid;
    bool counted;
    uint64_t stat[STAT_FIELD_COUNT];
};

typedef ARRAY(struct process) process_list;

bool system_process_runs(pid_t pid)
{
    uint64_t stat[STAT_FIELD_COUNT];
    if (!proc_read_stat(pid, stat)) /* /proc can hide other users' processes */
        return kill(pid, 0) == 0 || errno == EPERM;
    return proc_running_thread(pid) != 0;
}

char *system_process_name(pid_t pid, bool arguments)
{
    /* Not the first word of the command line, where servers put their state and their clients. */
    struct buffer text = {0};
    if (!proc_read(&text, "/proc/%d/%s", pid, arguments ? "cmdline" : "comm") || !text.size) {
        buffer_deinit(&text);
        return nullptr;
    }
    for (size_t i = 0; i < text.size; i++)
        text.data[i] = text.data[i] ?: ' ';
    char *name = memory_format("%.*s", SLICE_ARGS(slice_trim(buffer_slice(&text))));
    buffer_deinit(&text);
    return name;
}

static void list_processes(process_list *processes)
{
    pid_list pids = {0};
    proc_list("/proc", &pids);
    for (size_t i = 0; i < pids.count; i++) {
        struct process process = {pids.items[i]};
        if (proc_read_stat(process.pid, process.stat))
            ARRAY_PUSH(processes, process);
    }
    ARRAY_FREE(&pids);
}

/* A process's own time is known to the nanosecond, and the rest in clock ticks. */
static bool add_time(const struct process *process, struct cpu_time *time)
{
    clockid_t clock;
    struct timespec own;
    if (clock_getcpuclockid(process->pid, &clock) != 0 || clock_gettime(clock, &own) != 0)
        return false;
    uint64_t tick = SECOND / (uint64_t)sysconf(_SC_CLK_TCK);
    const uint64_t *stat = process->stat;
    time->total += (uint64_t)own.tv_sec * SECOND + (uint64_t)own.tv_nsec +
                   (stat[STAT_CHILDREN_USER_TIME] + stat[STAT_CHILDREN_KERNEL_TIME]) * tick;
    time->kernel += (stat[STAT_KERNEL_TIME] + stat[STAT_CHILDREN_KERNEL_TIME]) * tick;
    return true;
}

bool system_cpu_time(const pid_list *pids, struct cpu_time *time)
{
    process_list processes = {0};
    list_processes(&processes);
    pid_list family = {0};
    for (size_t i = 0; i < pids->count; i++)
        ARRAY_PUSH(&family, pids->items[i]);

    *time = (struct cpu_time){0};
    bool known = true;
    pid_t self = getpid();
    for (size_t next = 0; next < family.count; next++) {
        bool found = false;
        for (size_t i = 0; i < processes.count; i++) {
            struct process *process = &processes.items[i];
            if (process->pid == family.items[next]) {
                found = process->counted || add_time(process, time);
                process->counted = true;
            } else if (process->stat[STAT_PARENT] == (uint64_t)family.items[next] &&
                       process->pid != self && !process->counted) {
                ARRAY_PUSH(&family, process->pid);
            }
        }
        known &= found || next >= pids->count;
    }
    ARRAY_FREE(&family);
    ARRAY_FREE(&processes);
    return known;
}

void system_widen_pipe(int fd)
{
    fcntl(fd, F_SETPIPE_SZ, WIDE_PIPE);
}

void system_hurry(void)
{
    setpriority(PRIO_PROCESS, 0, PRIO_MIN); /* on Linux, each thread has its own */

    /* Since 6.12, anyone may ask for short turns on a core, and gets each of them sooner. */
    struct scheduling scheduling = {0};
    if (syscall(SYS_sched_getattr, 0, &scheduling, sizeof scheduling, 0) == 0) {
        scheduling.runtime = SHORTEST_TURN;
        syscall(SYS_sched_setattr, 0, &scheduling, 0);
    }
}

void system_become_helper(const char *name)
{
    closefrom(STDOUT_FILENO);
    prctl(PR_SET_NAME, name);
    memset(program_invocation_name, ' ', strlen(program_invocation_name)); /* for `pkill -f` */
}

void system_allow_tracing(void)
{
    prctl(PR_SET_PTRACER, (unsigned long)getppid(), 0UL, 0UL, 0UL); /* fails without Yama */
}
