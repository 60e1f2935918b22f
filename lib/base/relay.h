/* Reading a pipe without holding up its writer.
 *
 * Linux locks a pipe while it copies bytes in or out, so the two ends take turns. A relay shares
 * the pipe's pages with a private pipe, which takes no copy, and reads them from there while the
 * writer carries on. That doubles what a pipe can carry. */
#pragma once

#include <sys/types.h>

struct relay;

/* Returns nullptr if the system has no use for one, or cannot spare one. */
struct relay *relay_new(void);

/* As read(). With no relay, it is just that. A relay serves one pipe, which it may enlarge. */
ssize_t relay_read(struct relay *relay, int fd, void *into, size_t size);

/* Takes nullptr too. */
void relay_free(struct relay *relay);
