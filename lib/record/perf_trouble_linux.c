/* Why perf would not start. perf's own advice is the same for many causes, so this looks at the
 * system too. */
#include "lib/record/perf_trouble_linux.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "lib/record/descriptor.h"
#include "lib/record/proc_linux.h"

bool perf_was_denied(struct tool *tool)
{
    return tool_said(tool, "Access to performance monitoring") ||
           tool_said(tool, "You may not have permission") || tool_said(tool, "No permission to") ||
           tool_said(tool, "(Operation not permitted)") || tool_said(tool, "(Permission denied)");
}

/* Asks the kernel for the least that a profile of `pid` needs. Returns the errno, or 0. */
static int probe(pid_t pid)
{
    struct perf_event_attr attribute = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof attribute,
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .disabled = true,
        .exclude_kernel = true,
    };
    long fd = syscall(SYS_perf_event_open, &attribute, pid, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd < 0)
        return errno;
    close((int)fd);
    return 0;
}

/* Only a script is tried, since that costs time: see explain_mismatch(). */
static bool is_failing_script(char *path)
{
    char start[2] = "";
    int fd = open(path, O_RDONLY | O_CLOEXEC), nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    bool fails = false;
    if (read(fd, start, sizeof start) == sizeof start && memcmp(start, "#!", sizeof start) == 0) {
        struct child_setup setup = {(char *[]){path, "--version", nullptr}, .output = nowhere,
                                    .errors = nowhere, .background = true};
        pid_t pid;
        struct error *error = child_start(&setup, &pid);
        fails = !error && child_wait(pid) != 0;
        error_free(error);
    }
    descriptor_close(&fd);
    descriptor_close(&nowhere);
    return fails;
}

const char *perf_obstacle(void)
{
    const char *chosen = getenv("PERF") ?: "", *obstacle = nullptr;
    char *path = nullptr;
    if (!*chosen && tool_find("perf", &path) != 0)
        return "perf is not installed";
    int failure = probe(0);
    bool has_privileges = getxattr(path ?: chosen, "security.capability", nullptr, 0) > 0;
    if (failure == EPERM || failure == ENOSYS || (failure == EACCES && !has_privileges))
        obstacle = "perf is forbidden here";
    else if (path && is_failing_script(path))
        obstacle = "perf is not installed for this kernel";
    free(path);
    return obstacle;
}

static struct error *explain_mismatch(struct tool *tool)
{
    /* Ubuntu's perf, and older Debian's, is a script that picks a build for the running kernel. */
    if (!tool_said(tool, "not found for kernel") && !tool_said(tool, "is not installed"))
        return nullptr;
    struct utsname system;
    uname(&system);
    return error_new("%s has no build of perf for this kernel, %s\n"
                     "Install one: sudo apt-get install linux-tools-%s\n"
                     "Or use another kernel's, which works as well: PERF=/usr/lib/linux-tools/"
                     "VERSION/perf",
                     tool->path, system.release, system.release);
}

static struct error *explain_lock_limit(struct tool *tool)
{
    if (!tool_said(tool, "Permission error mapping pages"))
        return nullptr;
    struct rlimit limit;
    getrlimit(RLIMIT_MEMLOCK, &limit);
    return error_new("perf's buffers do not fit in the memory that you may lock: "
                     "kernel.perf_event_mlock_kb is %ld for each CPU, shared by all your "
                     "recordings, and ulimit -l is %ju\n"
                     "Use --sudo, or raise it: sudo sysctl kernel.perf_event_mlock_kb=8196",
                     proc_kernel_setting("perf_event_mlock_kb", 0),
                     (uintmax_t)limit.rlim_max >> 10);
}

static struct error *explain_descriptor_limit(struct tool *tool)
{
    if (!tool_said(tool, "Too many events") && !tool_said(tool, "Too many open files"))
        return nullptr;
    const pid_list *pids = &tool->recorder->request->pids;
    uint64_t threads = 0;
    for (size_t i = 0; i < pids->count; i++)
        threads += proc_status_number(pids->items[i], "Threads", 10);
    uint64_t cpus = (uint64_t)sysconf(_SC_NPROCESSORS_ONLN);
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    /* Up to three events, and room for perf's other files. */
    uint64_t enough = 3 * MAX(threads, 1) * cpus + 64;
    return error_new("perf needs a descriptor for each of %" PRIu64 " threads on each of %" PRIu64
                     " CPUs, but ulimit -Hn is %ju\n"
                     "Raise it in this shell: sudo prlimit --pid $$ --nofile=%" PRIu64,
                     threads, cpus, (uintmax_t)limit.rlim_max, enough);
}

static struct error *explain_event(struct tool *tool)
{
    const char *event = tool->recorder->request->event;
    if (!event)
        return nullptr;
    if (tool_said(tool, "No permissions to read"))
        return error_new("--event: only root may read the tracepoint '%s'; use --sudo", event);
    if (tool_said(tool, "Unable to find debugfs/tracefs"))
        return error_new("--event: only root may read the tracepoint '%s', and only from tracefs\n"
                         "Use --sudo, after: sudo mount -t tracefs none /sys/kernel/tracing",
                         event);
    if (tool_said(tool, "libtraceevent is necessary"))
        return error_new("--event: this perf was built without tracepoints, so it cannot sample "
                         "'%s'; PERF=FILE names another",
                         event);
    if (tool_said(tool, "event syntax error"))
        return error_new("--event: perf knows no event '%s'; `perf list` shows those that it does",
                         event);
    if (tool_said(tool, "not supported") || tool_said(tool, "doesn't support"))
        return error_new("--event: this machine cannot sample '%s'; virtual machines often have no "
                         "hardware counters\nLeave --event out to sample CPU time",
                         event);
    return nullptr;
}

static struct error *paranoid_error(const char *what, int needed)
{
    return error_new("kernel.perf_event_paranoid is %ld, which forbids you to %s\n"
                     "Use --sudo, or lower it: sudo sysctl kernel.perf_event_paranoid=%d",
                     proc_kernel_setting("perf_event_paranoid", 0), what, needed);
}

static struct error *explain_system_call(struct tool *tool)
{
    int failure = probe(0);
    if (failure == EPERM && proc_status_number(getpid(), "Seccomp", 10) == SECCOMP_MODE_FILTER)
        return error_new("a seccomp filter, such as a container's, forbids perf_event_open\n"
                         "Start the container with --cap-add PERFMON (or --security-opt "
                         "seccomp=unconfined), or run cflame --pid on the host");
    if (failure == ENOSYS)
        return error_new("this kernel has no perf events, or a sandbox hides them\n"
                         "Record outside the sandbox, or on a kernel with CONFIG_PERF_EVENTS");
    if (failure == EACCES && !tool->recorder->sudo &&
        proc_kernel_setting("perf_event_paranoid", 0) > 2)
        return paranoid_error("profile even your own programs", 2);
    return nullptr;
}

static struct error *explain_target(struct tool *tool)
{
    const struct request *request = tool->recorder->request;
    bool denied = perf_was_denied(tool) && !tool->recorder->sudo;
    if (denied && request->all_cpus)
        return paranoid_error("record all CPUs", 0);
    for (size_t i = 0; i < request->pids.count; i++) {
        pid_t pid = request->pids.items[i];
        if (!system_process_runs(pid))
            return error_new("process %d ended before perf could attach to it", pid);
        if (denied && probe(pid) == EACCES && probe(0) == 0)
            return error_new("you may not profile process %d: it is another user's, or has "
                             "privileges\nUse --sudo",
                             pid);
    }
    if (denied && request->event)
        return paranoid_error("sample that event", 1);
    return nullptr;
}

struct error *perf_explain(struct tool *tool)
{
    static struct error *(*const causes[])(struct tool *) = {
        explain_mismatch,         explain_system_call, explain_lock_limit,
        explain_descriptor_limit, explain_event,       explain_target,
    };
    for (size_t i = 0; i < COUNT_OF(causes); i++)
        TRY(causes[i](tool));
    return error_context(tool_failure(tool), "cannot record");
}
