/* What spans need to know about other systems. */
#include "lib/cflame/spans_system.h"

#include <stdatomic.h>

extern char *__progname; /* the BSDs, macOS and glibc all have it */

uint32_t spans_thread_id(void)
{
    static _Atomic uint32_t count;
    static thread_local uint32_t id;
    if (!id)
        id = ++count;
    return id;
}

const char *spans_program_name(void)
{
    return __progname;
}

bool spans_kernel_uses_clock([[maybe_unused]] const char *name)
{
    return false;
}
