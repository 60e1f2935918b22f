/* The pipeline of cflame-diff: two sets of runs are read and shaped, compared, and written. */
#pragma once

#include "cmd/session/pipeline.h"
#include "lib/profile/comparison.h"

/* Reads the two operands of a prepared pipeline, each a profile or a directory of them, into a
 * comparison that has no runs yet, and finishes it. Runs are shaped, but never reversed. Notes are
 * left in the comparison's profile. */
[[nodiscard]] struct error *compare_read(const struct pipeline *pipeline,
                                         struct comparison *comparison);

/* All the stages. `*over_limit` is set if the total grew beyond the settings' limit, which is also
 * said on standard error. */
[[nodiscard]] struct error *pipeline_compare(struct pipeline *pipeline,
                                             struct comparison_settings settings, bool *over_limit);
