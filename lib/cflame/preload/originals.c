/* Finding the functions behind the hooks. */
#include "lib/cflame/preload/originals.h"

#include <stdatomic.h>

#define LOOK_UP(name) originals.name = (typeof(name) *)dlsym(RTLD_NEXT, #name);

/* Not with pthread_once(): ThreadSanitizer calls sigaction() before its own version of that works.
 * Threads that race here store the same values. */
const struct originals *original(void)
{
    static struct originals originals;
    static atomic_bool are_found;
    if (!are_found) {
        EACH_HOOK(LOOK_UP)
        are_found = true;
    }
    return &originals;
}
