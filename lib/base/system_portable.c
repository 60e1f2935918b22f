/* POSIX has no way to give these hints. */
#include "lib/base/system.h"

void system_enlarge_pipe(UNUSED int fd)
{
}

void system_prefer_huge_pages(UNUSED void *block, UNUSED size_t size)
{
}
