/* Noticing that a file was replaced while it was being recorded.
 *
 * Unless it is told otherwise, perf reads build ids when the recording ends. For such a file it
 * then has the id of code that never ran, and the id cannot be trusted to expose that. */
#pragma once

#include "collapse/perf_stream/mapped_file.h"

/* Sets the description's times of its file from `fd`, where the file system has them. */
void replaced_note_recording(struct description *description, int fd);

/* Says whether the file changed between its mapping at `time` and the end of the recording. Only
 * the machine that recorded can tell. */
bool replaced_while_recording(const struct description *description, const struct mapped_file *file,
                              uint64_t time);
