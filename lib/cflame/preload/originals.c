/* Finding the functions behind the hooks. */
#include "lib/cflame/preload/originals.h"

#define LOOK_UP(name) originals.name = (__typeof__(name) *)dlsym(RTLD_NEXT, #name);

static struct originals originals;

static void look_up_all(void)
{
    EACH_HOOK(LOOK_UP)
}

const struct originals *original(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, look_up_all);
    return &originals;
}
