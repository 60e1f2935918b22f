/* The first stage of the pipeline: input files into one profile. */
#pragma once

#include "collapse/reader.h"

struct reading {
    const char *format; /* nullptr to go by the content */
    bool weigh_by_samples;
    struct read_options options;
};

/* Adds the files at `paths` to `profile`, whose detail says what to keep. No path, or "-", means
 * standard input. */
[[nodiscard]] struct error *read_files(const struct reading *reading, const char *const *paths,
                                       size_t count, struct profile *profile);

/* Says whether `path` is one recording that perf wrote as a folder, with --threads or --kcore. */
bool read_is_perf_folder(const char *path);
