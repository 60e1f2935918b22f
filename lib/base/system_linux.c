/* Hints to Linux. */
#include <sys/mman.h>

#include "lib/base/system.h"

void system_prefer_huge_pages(void *block, size_t size)
{
    madvise(block, size, MADV_HUGEPAGE);
}
