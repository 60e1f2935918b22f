/* Hints to Linux. */
#include <fcntl.h>
#include <sys/mman.h>

#include "lib/base/system.h"

enum {
    LARGE_PIPE = 1 << 20 /* the most that any user may ask for, by default */
};

void system_enlarge_pipe(int fd)
{
    if (fcntl(fd, F_GETPIPE_SZ) < LARGE_PIPE)
        fcntl(fd, F_SETPIPE_SZ, LARGE_PIPE);
}

void system_prefer_huge_pages(void *block, size_t size)
{
    madvise(block, size, MADV_HUGEPAGE);
}
