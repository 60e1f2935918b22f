/* Noticing that a file is no longer the one that was mapped.
 *
 * Unless it is told otherwise, perf reads build ids when the recording ends. For a file that was
 * replaced by then it has the id of code that never ran, so an id only exposes later changes. */
#pragma once

#include "collapse/perf_stream/mapped_file.h"

/* Sets the description's times of its file from `fd`, where the file system has them. */
void replaced_note_recording(struct description *description, int fd);

/* Says whether the file changed between its mapping at `time` and `until`, in nanoseconds since
 * 1970. Only the machine that recorded can tell. */
bool replaced_since_mapping(const struct description *description, const struct mapped_file *file,
                            uint64_t time, uint64_t until);
