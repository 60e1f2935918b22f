/* Starting a thread where it does no harm to die of it. */
#include "lib/cflame/sampler/trial.h"

#include <sys/stat.h>
#include <sys/wait.h>

#include "lib/cflame/sampler/kernel.h"

bool trial_is_needed(void)
{
    enum {
        OWN_LINKS = 2, /* a folder has one more for each folder in it */
        OWN_THREADS = 2
    };
    struct stat tasks;
    return stat("/proc/self/task", &tasks) != 0 || tasks.st_nlink > OWN_LINKS + OWN_THREADS;
}

static void *do_nothing(void *unused)
{
    return unused;
}

bool trial_starts_thread(const struct host *host)
{
    /* A fork that runs no handlers, and sends no SIGCHLD. vfork() would be quicker, but
     * ThreadSanitizer turns that into fork(). */
    long trial = syscall(SYS_clone, 0, 0, 0, 0, 0);
    if (trial == 0) {
        kernel_close(STDERR_FILENO); /* where glibc would complain */
        pthread_t thread;
        syscall(SYS_exit_group, host->create_thread(&thread, nullptr, do_nothing, nullptr) != 0);
    }
    int status = -1;
    while (trial > 0 && syscall(SYS_wait4, trial, &status, __WALL, nullptr) < 0 && errno == EINTR)
        continue;
    return status == 0;
}
