/* Pipes and sockets between cflame and the processes that it starts.
 *
 * New descriptors are closed on exec, and are never 0, 1 or 2, even if cflame was started without
 * those. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/base/error.h"

enum {
    READ_END,
    WRITE_END
};

[[nodiscard]] struct error *descriptor_pipe(int ends[2]);
[[nodiscard]] struct error *descriptor_socket_pair(int ends[2]);

/* Creates a file that only this user can read, in the folder for temporary files. The caller frees
 * `*path`. */
[[nodiscard]] struct error *descriptor_temporary(int *fd, char **path);

/* Makes any of 0, 1 and 2 that is closed an empty, read-only file, so that no file that is opened
 * later gets the messages meant for it. */
void descriptor_fill_standard(void);

void descriptor_never_block(int fd);

/* Returns whether a read would not block, waiting up to `timeout` nanoseconds for that. */
bool descriptor_wait(int fd, uint64_t timeout);

/* Appends what one read gives. Returns false at the end, and on an error. */
bool descriptor_read(int fd, struct buffer *into);

/* Returns false, with errno set, unless all was written. */
bool descriptor_write(int fd, struct slice bytes);

/* Closes `*fd` unless it is -1, and makes it so. */
void descriptor_close(int *fd);
