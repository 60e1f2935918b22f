/* The options of the command that records. */
#pragma once

#include "cmd/options/option.h"
#include "lib/record/recorder.h"

struct recording_settings {
    struct request request;
    string_list recorder_arguments;
    const char *recorder;   /* nullptr for this system's usual one */
    const char *sudo_flags; /* nullptr without --sudo */
    uint64_t duration;      /* 0 for as long as the target runs */
    const char *raw_path;
    unsigned compression_level; /* of the raw file; 0 for none */
    bool show_command;
    bool live;
    const char *perf_data; /* a recording to draw, instead of making one */
    const char *post_process;
};

/* Their target is a struct recording_settings. */
extern const struct option_group recording_options, python_options;

/* Refuses settings that contradict each other, or name nothing to record. `command` holds the
 * operands. */
[[nodiscard]] struct error *recording_settings_check(const struct recording_settings *settings,
                                                     const string_list *command);

void recording_settings_deinit(struct recording_settings *settings);
