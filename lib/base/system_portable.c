/* POSIX has no way to give these hints. */
#include "lib/base/system.h"

void system_prefer_huge_pages([[maybe_unused]] void *block, [[maybe_unused]] size_t size)
{
}
