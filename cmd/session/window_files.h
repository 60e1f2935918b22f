/* The files that one output's name gives rise to, a window after another. */
#pragma once

#include <sys/stat.h>

#include "cmd/session/pipeline.h"

struct window_file {
    char *path;
    struct stat status; /* as we left it */
};

struct window_files {
    const struct destination *destination; /* its path may have strftime's fields */
    unsigned keep;                         /* 0 for all */
    ARRAY(struct window_file) kept;        /* oldest first; only if there is a limit */
    char *last_name;                       /* before any number was added */
    unsigned long last_number;
    char *marker; /* holds the name of the file that is being written */
};

/* Says whether a window that started now could be written. */
[[nodiscard]] struct error *window_files_check(const struct destination *destination);

/* Writes a window under the name for its start, with a number added if a file has that name
 * already. Then deletes the oldest that it wrote, if there are too many. */
[[nodiscard]] struct error *window_files_write(struct window_files *files,
                                               const struct pipeline *pipeline,
                                               const struct profile *window);

void window_files_deinit(struct window_files *files);
