/* POSIX has no way to move a pipe's pages. */
#include <unistd.h>

#include "lib/base/relay.h"

struct relay *relay_new(void)
{
    return nullptr;
}

ssize_t relay_read([[maybe_unused]] struct relay *relay, int fd, void *into, size_t size)
{
    return read(fd, into, size);
}

void relay_free([[maybe_unused]] struct relay *relay)
{
}
