/* The options for cutting a recording into windows. */
#pragma once

#include "cmd/options/recording.h"
#include "cmd/session/pipeline.h"

struct window_settings {
    uint64_t length; /* nanoseconds; 0 without --every */
    unsigned keep;   /* how many windows' files to keep; 0 for all */
    const char *spool;
    unsigned spool_megabytes; /* 0 for the default */
};

/* Its target is a struct window_settings. */
extern const struct option_group window_options;

/* Refuses what cannot be combined with the window options, and sets the defaults that --every
 * changes. Call it before pipeline_prepare(). */
[[nodiscard]] struct error *window_settings_apply(const struct window_settings *windows,
                                                  struct recording_settings *recording,
                                                  struct pipeline *pipeline);
