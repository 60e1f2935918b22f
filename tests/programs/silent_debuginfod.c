/* A stand-in for a newer libdebuginfod that has met a silent server: until the answer begins, it
 * never asks whether to stop. */
#include <fcntl.h>
#include <unistd.h>

static char client;

void *debuginfod_begin(void)
{
    return &client;
}

void debuginfod_end(void *)
{
}

void debuginfod_set_progressfn(void *, int (*)(void *, long, long))
{
}

int debuginfod_find_debuginfo(void *, const unsigned char *, int, char **)
{
    close(creat("asked", 0600));
    for (;;)
        pause();
}

[[gnu::alias(
    "debuginfod_find_debuginfo")]] typeof(debuginfod_find_debuginfo) debuginfod_find_executable;
