/* Buffered output of whole records, to a file or a socket. Only the writer thread uses it. */
#pragma once

#include <stddef.h>

/* Takes over `fd`, and forgets any earlier error. */
void sink_open(int fd);

/* Returns zeroed room for a record of up to 64 KiB. */
void *sink_reserve(size_t size);

/* Returns the first error since the sink was opened, after which it writes nothing. A file is then
 * cut back to whole records. */
int sink_flush(void);

/* Without flushing. Returns an errno, or 0. */
int sink_close(void);
