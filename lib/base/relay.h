/* Reading a pipe without holding up its writer.
 *
 * Linux locks a pipe while it copies bytes in or out, so the two ends take turns. A relay moves the
 * pipe's pages into a private pipe, which takes no copy, and reads them from there while the writer
 * carries on. That doubles what a pipe can carry. */
#pragma once

#include <sys/types.h>

struct relay;

/* Returns NULL if the system has no use for one, or cannot spare one. */
struct relay *relay_new(void);

/* As read(). With no relay, it is just that. */
ssize_t relay_read(struct relay *relay, int fd, void *into, size_t size);

/* Takes NULL too. */
void relay_free(struct relay *relay);
