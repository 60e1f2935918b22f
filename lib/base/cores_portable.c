/* The number of usable cores, by POSIX. */
#include <unistd.h>

#include "lib/base/workers.h"

unsigned workers_available(void)
{
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (unsigned)online : 1;
}
