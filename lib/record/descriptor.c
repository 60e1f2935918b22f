/* Pipes and sockets between cflame and the processes that it starts. */
#include "lib/record/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "lib/base/clock.h"

enum {
    LEAST_READ = 4096
};

static struct error *make_private(int *fds, size_t count)
{
    int failure = 0;
    for (size_t i = 0; i < count; i++) {
        int moved = fcntl(fds[i], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        if (moved < 0)
            failure = errno;
        close(fds[i]);
        fds[i] = moved;
    }
    for (size_t i = 0; i < count && failure; i++)
        descriptor_close(&fds[i]);
    return failure ? error_system(failure, "cannot open a descriptor") : nullptr;
}

struct error *descriptor_pipe(int ends[2])
{
    return pipe(ends) == 0 ? make_private(ends, 2) : error_system(errno, "cannot make a pipe");
}

struct error *descriptor_socket_pair(int ends[2])
{
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        return error_system(errno, "cannot make a socket");
    return make_private(ends, 2);
}

struct error *descriptor_temporary(int *fd, char **path)
{
    *path = memory_format("%s/cflame-XXXXXX", getenv("TMPDIR") ?: "/tmp");
    *fd = mkstemp(*path);
    return *fd < 0 ? error_system(errno, "cannot create %s", *path) : make_private(fd, 1);
}

void descriptor_fill_standard(void)
{
    int fd;
    do
        fd = open("/dev/null", O_RDONLY);
    while (fd >= 0 && fd <= STDERR_FILENO);
    descriptor_close(&fd);
}

void descriptor_never_block(int fd)
{
    fcntl(fd, F_SETFL, O_NONBLOCK);
}

bool descriptor_wait(int fd, uint64_t timeout)
{
    struct pollfd watched = {.fd = fd, .events = POLLIN};
    uint64_t now = clock_now(), deadline = now + timeout;
    int ready;
    do
        ready = poll(&watched, 1, (int)howmany(deadline - now, MILLISECOND));
    while (ready < 0 && errno == EINTR && (now = clock_now()) < deadline);
    return ready > 0;
}

bool descriptor_read(int fd, struct buffer *into)
{
    char *room = buffer_room(into, LEAST_READ);
    ssize_t count;
    do
        count = read(fd, room, into->capacity - into->size - 1);
    while (count < 0 && errno == EINTR);
    into->size += (size_t)MAX(count, 0);
    return count > 0;
}

bool descriptor_write(int fd, struct slice bytes)
{
    while (bytes.size) {
        ssize_t count = write(fd, bytes.data, bytes.size);
        if (count < 0 && errno != EINTR)
            return false;
        bytes = slice_skip(bytes, (size_t)MAX(count, 0));
    }
    return true;
}

void descriptor_close(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}
