/* Relaying a pipe with tee() and splice().
 *
 * A writer may lend its own pages with vmsplice(), and fill them again as soon as it can tell that
 * they have left the pipe. So they stay in it until they have been copied. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "lib/base/memory.h"
#include "lib/base/relay.h"

enum {
    RELAY_SIZE = 256 << 10,
    LARGE_PIPE = 1 << 20, /* the most that any user may ask for, by default */
};

struct relay {
    int from, to; /* the pipe is empty between calls */
    int nowhere;
    int usual_size; /* of a new pipe */
    bool has_read;
};

struct relay *relay_new(void)
{
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC), ends[2];
    if (nowhere < 0)
        return nullptr;
    if (pipe2(ends, O_CLOEXEC) != 0) {
        close(nowhere);
        return nullptr;
    }
    struct relay *relay = memory_new(1, sizeof *relay);
    *relay = (struct relay){ends[0], ends[1], nowhere, fcntl(ends[0], F_GETPIPE_SZ)};
    fcntl(relay->from, F_SETPIPE_SZ, RELAY_SIZE);
    return relay;
}

/* With more room, the two ends wake each other less often. But a writer that has chosen a size may
 * count on it to tell which of its pages have left. By its first bytes, it has chosen. */
static void enlarge_once(struct relay *relay, int fd)
{
    if (!relay->has_read && fcntl(fd, F_GETPIPE_SZ) == relay->usual_size)
        fcntl(fd, F_SETPIPE_SZ, MAX(LARGE_PIPE, relay->usual_size));
    relay->has_read = true;
}

/* Counts the result of a call on bytes that are known to be there. Returns false if it failed. */
static bool count(ssize_t result, size_t *done)
{
    if (result == 0) /* another reader took them */
        errno = EIO;
    *done += (size_t)MAX(result, 0);
    return result > 0 || errno == EINTR;
}

/* One read() stops at the end of a packet, if the writer makes those. */
static bool copy(int from, char *into, size_t size)
{
    for (size_t done = 0; done < size;)
        if (!count(read(from, into + done, size - done), &done))
            return false;
    return true;
}

static bool move(int from, int to, size_t size)
{
    for (size_t done = 0; done < size;)
        if (!count(splice(from, nullptr, to, nullptr, size - done, 0), &done))
            return false;
    return true;
}

ssize_t relay_read(struct relay *relay, int fd, void *into, size_t size)
{
    ssize_t shared = relay ? tee(fd, relay->to, size, 0) : 0;
    if (shared <= 0) /* some sandboxes have no tee() */
        return read(fd, into, size);
    enlarge_once(relay, fd);
    size = (size_t)shared;
    /* The pages go by way of the relay, so that they are freed outside the writer's lock too. */
    bool is_read = copy(relay->from, into, size) && move(fd, relay->to, size) &&
                   move(relay->from, relay->nowhere, size);
    return is_read ? shared : -1;
}

void relay_free(struct relay *relay)
{
    if (!relay)
        return;
    close(relay->from);
    close(relay->to);
    close(relay->nowhere);
    free(relay);
}
