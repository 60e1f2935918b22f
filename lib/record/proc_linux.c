/* Reading the small files under /proc. */
#include "lib/record/proc_linux.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include "lib/record/descriptor.h"

enum {
    TASK_IS_EXITING = 4 /* the kernel's PF_EXITING */
};

bool proc_read(struct buffer *contents, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *path = memory_vformat(format, arguments);
    va_end(arguments);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    free(path);

    contents->size = 0;
    if (fd < 0)
        return false;
    while (descriptor_read(fd, contents))
        continue;
    close(fd);
    return true;
}

long proc_kernel_setting(const char *name, long fallback)
{
    struct buffer text = {0};
    bool known = proc_read(&text, "/proc/sys/kernel/%s", name);
    long value = known ? strtol(buffer_string(&text), nullptr, 10) : fallback;
    buffer_deinit(&text);
    return value;
}

uint64_t proc_status_number(pid_t pid, const char *field, int base)
{
    struct buffer text = {0};
    proc_read(&text, "/proc/%d/status", pid);
    char *label = memory_format("\n%s:", field);
    const char *found = strstr(buffer_string(&text), label);
    uint64_t number = found ? strtoull(found + strlen(label), nullptr, base) : 0;
    free(label);
    buffer_deinit(&text);
    return number;
}

bool proc_read_stat(pid_t task, uint64_t stat[STAT_FIELD_COUNT])
{
    struct buffer text = {0};
    proc_read(&text, "/proc/%d/stat", task);
    char *next = strrchr(buffer_string(&text), ')'); /* the name before it can hold anything */
    bool found = next && strlen(next) > strlen(") S");
    if (found) {
        next += strlen(") S");
        for (int field = STAT_PARENT; field < STAT_FIELD_COUNT; field++)
            stat[field] = strtoull(next, &next, 10);
    }
    buffer_deinit(&text);
    return found;
}

void proc_list(const char *folder, pid_list *tasks)
{
    DIR *entries = opendir(folder);
    if (!entries)
        return;
    for (const struct dirent *entry; (entry = readdir(entries));) {
        pid_t task = (pid_t)strtonum(entry->d_name, 1, INT32_MAX, nullptr);
        if (task)
            ARRAY_PUSH(tasks, task);
    }
    closedir(entries);
}

static bool thread_runs(pid_t thread)
{
    uint64_t stat[STAT_FIELD_COUNT];
    return proc_read_stat(thread, stat) && !(stat[STAT_FLAGS] & TASK_IS_EXITING);
}

pid_t proc_running_thread(pid_t pid)
{
    if (thread_runs(pid))
        return pid;
    char folder[64];
    snprintf(folder, sizeof folder, "/proc/%d/task", pid);
    pid_list threads = {0};
    proc_list(folder, &threads);
    pid_t found = 0;
    for (size_t i = 0; i < threads.count && !found; i++)
        if (thread_runs(threads.items[i]))
            found = threads.items[i];
    ARRAY_FREE(&threads);
    return found;
}
