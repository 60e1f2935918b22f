/* A library to preload, which makes one call fail in the process that loads it.
 *
 *   FAULT         the kind of failure: one of `kind_names`
 *   FAULT_TURN    which of the calls that can have it, from 1
 *   FAULT_MARKER  a folder to make when that turn comes
 *   FAULT_LASTS   if set, every later call fails too
 *   FAULT_DEPTH   if set, a call takes no turn when its innermost callers, this many, have had one
 */
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <unwind.h>

enum kind {
    NONE,
    MEMORY,
    THREAD, /* or a process */
    FULL_DISK,
    BAD_DISK,
    SHORT_WRITE,
    INTERRUPTION,
    FULL_PIPE, /* that another process has set not to block */
    KIND_COUNT,
};

static const char *const kind_names[] = {
    [MEMORY] = "memory",       [THREAD] = "thread",           [FULL_DISK] = "full-disk",
    [BAD_DISK] = "bad-disk",   [SHORT_WRITE] = "short-write", [INTERRUPTION] = "interruption",
    [FULL_PIPE] = "full-pipe",
};

static struct {
    enum kind kind;
    long turn, depth;
    bool lasts;
    const char *marker;
    pid_t pid;
} fault;

[[gnu::constructor]] static void read_environment(void)
{
    unsetenv("LD_PRELOAD");
    fault.turn = strtol(getenv("FAULT_TURN") ?: "0", nullptr, 10);
    fault.depth = strtol(getenv("FAULT_DEPTH") ?: "0", nullptr, 10);
    fault.lasts = getenv("FAULT_LASTS");
    fault.marker = getenv("FAULT_MARKER");
    fault.pid = getpid();
    for (enum kind kind = MEMORY; kind < KIND_COUNT; kind++)
        if (strcmp(kind_names[kind], getenv("FAULT") ?: "") == 0)
            fault.kind = kind;
}

struct callers {
    uint64_t hash;
    long count;
};

static _Unwind_Reason_Code add_caller(struct _Unwind_Context *frame, void *argument)
{
    struct callers *callers = argument;
    callers->hash = (callers->hash + _Unwind_GetIP(frame)) * 0x9e3779b97f4a7c15;
    return ++callers->count < fault.depth ? _URC_NO_REASON : _URC_NORMAL_STOP;
}

static bool has_new_callers(void)
{
    static atomic_bool seen[1 << 24];
    struct callers callers = {0};
    _Unwind_Backtrace(add_caller, &callers);
    return !atomic_exchange(&seen[callers.hash >> 40], true);
}

static bool fails(enum kind kind, int code)
{
    static atomic_long turns;
    if (kind != fault.kind || getpid() != fault.pid)
        return false;
    if (turns >= fault.turn) {
        if (!fault.lasts)
            return false;
    } else if ((fault.depth && !has_new_callers()) || ++turns != fault.turn) {
        return false;
    }
    mkdir(fault.marker, 0700);
    errno = code;
    return true;
}

#define REAL(name)                                                                                 \
    ({                                                                                             \
        static typeof(name) *_Atomic real;                                                         \
        real ?: (real = dlsym(RTLD_NEXT, #name));                                                  \
    })

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved

void *malloc(size_t size)
{
    return fails(MEMORY, ENOMEM) ? nullptr : REAL(malloc)(size);
}

void *calloc(size_t count, size_t size)
{
    return fails(MEMORY, ENOMEM) ? nullptr : REAL(calloc)(count, size);
}

void *realloc(void *block, size_t size)
{
    return size && fails(MEMORY, ENOMEM) ? nullptr : REAL(realloc)(block, size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return fails(MEMORY, ENOMEM) ? nullptr : REAL(aligned_alloc)(alignment, size);
}

void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    return fails(MEMORY, ENOMEM) ? MAP_FAILED
                                 : REAL(mmap)(address, size, protection, flags, fd, offset);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                   void *argument)
{
    return fails(THREAD, EAGAIN) ? EAGAIN : REAL(pthread_create)(thread, attributes, run, argument);
}

pid_t fork(void)
{
    return fails(THREAD, EAGAIN) ? -1 : REAL(fork)();
}

static bool is_written_file(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
           (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY;
}

static bool disk_fails(void)
{
    return fails(FULL_DISK, ENOSPC) || fails(BAD_DISK, EIO);
}

int open(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return (flags & O_CREAT) && disk_fails() ? -1 : REAL(open)(path, flags, mode);
}

ssize_t write(int fd, const void *bytes, size_t size)
{
    struct stat ours, standard;
    bool is_output = fstat(fd, &ours) == 0 && fstat(STDOUT_FILENO, &standard) == 0 &&
                     ours.st_dev == standard.st_dev && ours.st_ino == standard.st_ino;
    if ((is_output || is_written_file(fd)) && (disk_fails() || fails(INTERRUPTION, EINTR)))
        return -1;
    if (is_output && fails(FULL_PIPE, EAGAIN))
        return -1;
    return REAL(write)(fd, bytes, size > 1 && fails(SHORT_WRITE, 0) ? size / 2 : size);
}

int fsync(int fd)
{
    return disk_fails() ? -1 : REAL(fsync)(fd);
}

int fchmod(int fd, mode_t mode)
{
    return disk_fails() ? -1 : REAL(fchmod)(fd, mode);
}

/* As on NFS, where the last bytes are only now found not to fit. */
int close(int fd)
{
    if (!is_written_file(fd) || !disk_fails())
        return REAL(close)(fd);
    int code = errno;
    if (ftruncate(fd, lseek(fd, 0, SEEK_CUR) / 2) != 0 || REAL(close)(fd) != 0)
        abort();
    errno = code;
    return -1;
}

int rename(const char *from, const char *to)
{
    return disk_fails() ? -1 : REAL(rename)(from, to);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
