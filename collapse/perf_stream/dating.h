/* Placing a recording on the calendar, to compare it with the times of files and processes.
 *
 * Without `perf record -k`, nothing says what time of day perf's clock stands for. The machine that
 * recorded can still bound that, from when it booted and when the recording's file was made. */
#pragma once

#include <sys/stat.h>

#include "collapse/perf_stream/description.h"

/* Sets the description's times of its file from `fd`, where the file system has them. */
void dating_note_file(struct description *description, int fd);

/* Sets the description's `first_time`, and the bounds on its clock's offset. */
void dating_note_first_time(struct description *description, uint64_t time);

/* Whether it was recorded on this machine. */
bool dating_is_local(const struct description *description);

/* When the process that has this id now was started, in nanoseconds since 1970; or 0. */
uint64_t dating_process_start(int32_t pid);

uint64_t dating_nanoseconds(struct statx_timestamp time);

/* 0 where the file system does not keep it. */
uint64_t dating_birth(const struct statx *status);
