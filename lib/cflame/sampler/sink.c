/* Writing records out. */
#include "lib/cflame/sampler/sink.h"

#include <string.h>
#include <sys/stat.h>

#include "lib/cflame/sampler/kernel.h"

enum {
    CAPACITY = 256 << 10,
    OUT_OF_THE_WAY = 512, /* programs put their own files at low numbers with dup2() */
};

static struct {
    int fd, error;
    struct stat identity;
    size_t written, waiting;
    alignas(uint64_t) char bytes[CAPACITY];
} sink;

/* A program may close descriptors that it does not know, and then reuse the number. */
static bool is_still_ours(void)
{
    struct stat now;
    return syscall(SYS_fstat, sink.fd, &now) == 0 && now.st_dev == sink.identity.st_dev &&
           now.st_ino == sink.identity.st_ino;
}

void sink_open(int fd)
{
    int moved = (int)syscall(SYS_fcntl, fd, F_DUPFD_CLOEXEC, OUT_OF_THE_WAY);
    if (moved < 0) /* the limit is lower, but the program must still not print into the file */
        moved = (int)syscall(SYS_fcntl, fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (moved >= 0)
        kernel_close(fd);
    sink.fd = moved >= 0 ? moved : fd;
    sink.error = syscall(SYS_fstat, sink.fd, &sink.identity) ? errno : 0;
    sink.written = sink.waiting = 0;
}

void *sink_reserve(size_t size)
{
    if (size > CAPACITY - sink.waiting)
        sink_flush();
    sink.waiting += size;
    return memset(sink.bytes + sink.waiting - size, 0, size);
}

static int write_waiting(void)
{
    if (!is_still_ours())
        return EBADF;
    for (size_t done = 0; done < sink.waiting;) {
        long size = syscall(SYS_write, sink.fd, sink.bytes + done, sink.waiting - done);
        if (size < 0 && errno != EINTR) {
            int error = errno;
            syscall(SYS_ftruncate, sink.fd, sink.written);
            return error;
        }
        done += size > 0 ? (size_t)size : 0;
    }
    sink.written += sink.waiting;
    return 0;
}

int sink_flush(void)
{
    if (!sink.error && sink.waiting)
        sink.error = write_waiting();
    sink.waiting = 0;
    return sink.error;
}

int sink_close(void)
{
    return is_still_ours() && syscall(SYS_close, sink.fd) ? errno : 0;
}
