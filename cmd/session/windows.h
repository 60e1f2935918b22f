/* A recording that is written and pushed in windows of fixed length, while it goes on. */
#pragma once

#include "cmd/options/windows.h"
#include "cmd/session/recording.h"

/* As recording_run(). */
[[nodiscard]] struct error *windows_run(const struct window_settings *settings,
                                        const struct recording_settings *recording,
                                        const struct pipeline *pipeline, struct ending *ending);
