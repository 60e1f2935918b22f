/* Holding, releasing and reaping the workload. */
#include "lib/record/workload.h"

#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/record/descriptor.h"

static struct error *cannot_run(const char *name, int failure)
{
    if (failure != ENOENT || strchr(name, '/'))
        return error_system(failure, "cannot run %s", name);
    struct error *error =
        access(name, X_OK) == 0
            ? error_new("cannot run %s: it is not in PATH; did you mean ./%s?", name, name)
            : error_new("cannot run %s: command not found", name);
    error->system_code = failure;
    return error;
}

struct error *workload_check(const char *name)
{
    char *path = nullptr;
    int failure = child_find_program(name, nullptr, &path);
    free(path);
    return failure ? cannot_run(name, failure) : nullptr;
}

[[noreturn]] static void wait_then_exec(int gate, const char *const *argv,
                                        struct workload_setup setup)
{
    for (size_t i = 0; i < setup.environment->count; i++)
        putenv(setup.environment->items[i]);
    for (int stream = STDIN_FILENO; setup.streams && stream <= STDERR_FILENO; stream++)
        if (setup.streams[stream])
            dup2(setup.streams[stream], stream);
    if (setup.before_exec)
        setup.before_exec();
    char go;
    if (read(gate, &go, 1) == 1) {
        execvp(argv[0], (char *const *)argv);
        int failure = errno;
        descriptor_write(gate, (struct slice){(const char *)&failure, sizeof failure});
    }
    _exit(127);
}

struct error *workload_hold(struct workload *workload, const char *const *argv,
                            struct workload_setup setup)
{
    int ends[2];
    TRY(descriptor_socket_pair(ends));
    pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        wait_then_exec(ends[1], argv, setup);
    }
    struct error *error = pid < 0 ? error_system(errno, "cannot start %s", argv[0]) : nullptr;
    close(ends[1]);
    if (error) {
        close(ends[0]);
        return error;
    }
    descriptor_never_block(ends[0]);
    *workload = (struct workload){.name = argv[0], .pid = pid, .gate = ends[0]};
    return nullptr;
}

void workload_release(struct workload *workload)
{
    workload->released = true;
    descriptor_write(workload->gate, SLICE("!")); /* if it was killed meanwhile, wait() will say */
}

static uint64_t nanoseconds_of(struct timeval time)
{
    return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_usec * MICROSECOND;
}

int workload_poll(struct workload *workload)
{
    int status;
    struct rusage usage;
    if (!workload->pid || workload->ended ||
        wait4(workload->pid, &status, WNOHANG | WUNTRACED, &usage) <= 0)
        return 0;
    if (WIFSTOPPED(status))
        return WSTOPSIG(status);
    workload->ended = true;
    workload->status = status;
    workload->cpu_time.kernel = nanoseconds_of(usage.ru_stime);
    workload->cpu_time.total = nanoseconds_of(usage.ru_utime) + workload->cpu_time.kernel;
    return 0;
}

void workload_signal(const struct workload *workload, int number)
{
    if (workload->pid && !workload->ended)
        kill(workload->pid, number);
}

struct error *workload_exec_error(const struct workload *workload)
{
    int failure;
    if (!workload->ended || read(workload->gate, &failure, sizeof failure) != sizeof failure)
        return nullptr;
    if (failure == ENOENT) /* workload_check() found the file itself */
        return error_system(failure, "cannot run %s: its interpreter", workload->name);
    return cannot_run(workload->name, failure);
}

void workload_deinit(struct workload *workload)
{
    if (!workload->pid)
        return;
    if (!workload->released) {
        kill(workload->pid, SIGKILL);
        child_wait(workload->pid);
    }
    close(workload->gate);
    workload->pid = 0;
}
