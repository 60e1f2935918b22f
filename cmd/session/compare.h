/* The pipeline of cflame-diff: two sets of runs are read and shaped, compared, and written. */
#pragma once

#include "cmd/session/pipeline.h"
#include "lib/profile/comparison.h"

/* The pipeline's two operands each name a profile, or a directory of them. `*over_limit` is set if
 * the total grew beyond the settings' limit, which is also said on standard error. */
MUST_USE struct error *pipeline_compare(struct pipeline *pipeline,
                                        struct comparison_settings settings, bool *over_limit);
