/* Relaying a pipe with splice(). */
#include <fcntl.h>
#include <unistd.h>

#include "lib/base/memory.h"
#include "lib/base/relay.h"

enum {
    RELAY_SIZE = 256 << 10
};

struct relay {
    int from, to; /* the pipe is empty between calls */
};

struct relay *relay_new(void)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return nullptr;
    fcntl(ends[0], F_SETPIPE_SZ, RELAY_SIZE);
    struct relay *relay = memory_new(1, sizeof *relay);
    *relay = (struct relay){ends[0], ends[1]};
    return relay;
}

ssize_t relay_read(struct relay *relay, int fd, void *into, size_t size)
{
    if (!relay)
        return read(fd, into, size);
    ssize_t moved = splice(fd, nullptr, relay->to, nullptr, size, 0);
    return moved > 0 ? read(relay->from, into, (size_t)moved) : moved;
}

void relay_free(struct relay *relay)
{
    if (!relay)
        return;
    close(relay->from);
    close(relay->to);
    free(relay);
}
