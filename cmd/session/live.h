/* cflame --live: the terminal viewer as the spectator of a recording. */
#pragma once

#include "cmd/session/recording.h"

/* As recording_run(). */
[[nodiscard]] struct error *live_run(const struct recording_settings *settings,
                                     const struct pipeline *pipeline, struct ending *ending);
