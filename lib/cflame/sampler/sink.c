/* Writing records out. */
#include "lib/cflame/sampler/sink.h"

#include <string.h>

#include "lib/cflame/held_file.h"
#include "lib/cflame/sampler/kernel.h"

enum {
    CAPACITY = 256 << 10,
    OUT_OF_THE_WAY = 512, /* programs put their own files at low numbers with dup2() */
};

static struct {
    struct held_file file;
    int error;
    size_t written, waiting;
    alignas(uint64_t) char bytes[CAPACITY];
} sink;

void sink_open(int fd)
{
    int moved = (int)syscall(SYS_fcntl, fd, F_DUPFD_CLOEXEC, OUT_OF_THE_WAY);
    if (moved < 0) /* the limit is lower, but the program must still not print into the file */
        moved = (int)syscall(SYS_fcntl, fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (moved >= 0)
        kernel_close(fd);
    sink.file = (struct held_file){moved >= 0 ? moved : fd, kernel_status};
    sink.error = held_file_identify(&sink.file);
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
    if (!held_file_is_ours(&sink.file))
        return EBADF;
    for (size_t done = 0; done < sink.waiting;) {
        long size = syscall(SYS_write, sink.file.fd, sink.bytes + done, sink.waiting - done);
        if (size < 0 && errno != EINTR) {
            int error = errno;
            syscall(SYS_ftruncate, sink.file.fd, sink.written);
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
    return held_file_is_ours(&sink.file) && syscall(SYS_close, sink.file.fd) ? errno : 0;
}
