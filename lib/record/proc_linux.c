/* Reading the small files under /proc. */
#include "lib/record/proc_linux.h"

#include <fcntl.h>
#include <unistd.h>

#include "lib/record/descriptor.h"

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
    long value = known ? strtol(buffer_string(&text), NULL, 10) : fallback;
    buffer_deinit(&text);
    return value;
}

uint64_t proc_status_number(pid_t pid, const char *field, int base)
{
    struct buffer text = {0};
    proc_read(&text, "/proc/%d/status", pid);
    char *label = memory_format("\n%s:", field);
    const char *found = strstr(buffer_string(&text), label);
    uint64_t number = found ? strtoull(found + strlen(label), NULL, base) : 0;
    free(label);
    buffer_deinit(&text);
    return number;
}
