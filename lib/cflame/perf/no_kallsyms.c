/* Loaded into the perf that cflame starts, to give it an empty /proc/kallsyms.
 *
 * Most of perf's start-up goes on reading that file, up to three times over and even when it shows
 * only zeroes, for records that cflame does not need. No option stops that. */
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>

/* These have C names of their own, since libc's headers may redirect or wrap open(). */
int open_all_but_kallsyms(const char *path, int flags, ...) __asm__("open");
[[gnu::alias("open")]] typeof(open_all_but_kallsyms) large_file_twin __asm__("open64");

int open_all_but_kallsyms(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    bool creates = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE;
    mode_t mode = creates ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return openat64(AT_FDCWD, strcmp(path, "/proc/kallsyms") ? path : "/dev/null", flags, mode);
}
