/* system.h, with POSIX alone. */
#include "lib/record/system.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

enum {
    /* Ours are among the lowest, and the limit on descriptors can be in the billions. */
    DESCRIPTORS_TO_CLOSE = 1024
};

bool system_process_runs(pid_t pid)
{
    return kill(pid, 0) == 0 || errno == EPERM;
}

char *system_process_name([[maybe_unused]] pid_t pid, [[maybe_unused]] bool arguments)
{
    return nullptr;
}

bool system_cpu_time([[maybe_unused]] const pid_list *pids, [[maybe_unused]] struct cpu_time *time)
{
    return false;
}

void system_widen_pipe([[maybe_unused]] int fd)
{
}

void system_hurry(void)
{
}

void system_become_helper([[maybe_unused]] const char *name)
{
    for (int fd = STDOUT_FILENO; fd < DESCRIPTORS_TO_CLOSE; fd++)
        close(fd);
}

void system_allow_tracing(void)
{
}
