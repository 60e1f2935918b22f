/* The library's version. */
#include "lib/cflame/cflame.h"

const char *cflame_version(void)
{
    return CFLAME_VERSION;
}
