/* The number of usable cores on Linux, where taskset and cpusets narrow it. */
#include <sched.h>

#include "lib/base/workers.h"

unsigned workers_available(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (unsigned)CPU_COUNT(&allowed);
    return CPU_SETSIZE; /* the call fails only on a machine with more than that */
}
