/* The sections of a perf.data file. */
#pragma once

#include "collapse/perf_stream/description.h"

/* Fills `description` from the file's attributes and features, and sets `*records` to its data. A
 * file that perf did not finish, or that lost its end, gives what it has. */
[[nodiscard]] struct error *file_layout_read(struct slice file, struct description *description,
                                             struct slice *records, bool *is_cut_short);
