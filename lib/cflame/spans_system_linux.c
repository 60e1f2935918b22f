/* What spans need to know about Linux. */
#include "lib/cflame/spans_system.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

uint32_t spans_thread_id(void)
{
    return (uint32_t)syscall(SYS_gettid);
}

const char *spans_program_name(void)
{
    return program_invocation_short_name;
}

bool spans_kernel_uses_clock(const char *name)
{
    int file = open("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                    O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    char line[32];
    ssize_t size = read(file, line, sizeof line);
    close(file);
    return size == (ssize_t)strlen(name) + 1 && memcmp(line, name, size - 1) == 0;
}
