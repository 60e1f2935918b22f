/* Finding cflame's own libraries, and naming them to the dynamic loader. */
#include "lib/record/injection_linux.h"

#include <errno.h>
#include <libgen.h>
#include <unistd.h>

void injection_extend(word_list *environment, const char *name, const char *addition)
{
    const char *before = getenv(name) ?: "";
    words_add(environment, "%s=%s%s%s", name, before, *before ? ":" : "", addition);
}

static struct error *check_loadable(const char *path)
{
    if (access(path, R_OK) != 0)
        return error_system(errno, "cannot read cflame's library %s", path);
    if (strpbrk(path, " :"))
        return error_new(
            "LD_PRELOAD cannot name %s; install cflame under a path with no space or colon", path);
    return nullptr;
}

/* The build folder and an installation have the same layout. */
struct error *injection_add_library(word_list *environment, const char *library)
{
    char *self = realpath("/proc/self/exe", nullptr);
    if (!self)
        return error_system(errno, "cannot find %s without /proc/self/exe", library);
    char *path = memory_format("%s/lib/cflame/%s", dirname(dirname(self)), library);
    struct error *error = check_loadable(path);
    if (!error)
        injection_extend(environment, "LD_PRELOAD", path);
    free(path);
    free(self);
    return error;
}
