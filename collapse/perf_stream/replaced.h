/* Noticing that a file is no longer the one that was mapped.
 *
 * Unless it is told otherwise, perf reads build ids when the recording ends. For a file that was
 * replaced by then it has the id of code that never ran, so an id only exposes later changes. */
#pragma once

#include "collapse/perf_stream/mapped_file.h"

/* Says whether the file changed after its mapping at `time`, in a way that `id` does not expose.
 * That is the one that perf noted at the end, or empty. Only the machine that recorded can tell. */
bool replaced_since_mapping(const struct description *description, const struct mapped_file *file,
                            uint64_t time, const struct build_id *id);
