/* perf describes a running process's code from its main thread's memory map, which is empty once
 * that thread has exited. The other threads' samples could then be neither unwound nor named. */
#pragma once

#include <sys/types.h>

#include "lib/base/buffer.h"
#include "lib/format/perf.h"

/* Appends the records that perf has left out for `pid`, if any. `first` is the stream's first
 * attribute. */
void perf_add_missing_maps(struct buffer *stream, const struct perf_attribute *first, pid_t pid);
