/* The last stages of cflame, with --post-process: a shell command that filters folded stacks.
 * `command` is nullptr when there is none. */
#pragma once

#include "cmd/session/pipeline.h"

/* Refuses outputs that need more than folded stacks hold. Call it once the pipeline is prepared. */
[[nodiscard]] struct error *post_process_check(const struct pipeline *pipeline,
                                               const char *command);

/* Shapes, filters, writes and opens. If the command fails nothing is written, since it may have
 * been meant to remove something; the error names a private file with the unfiltered stacks. If an
 * output cannot be written, it names one with the stacks that were to go there. */
[[nodiscard]] struct error *post_process_and_write(const struct pipeline *pipeline,
                                                   const char *command, struct profile *profile);
