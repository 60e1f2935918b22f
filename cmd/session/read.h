/* The first stage of the pipeline: input files into one profile. */
#pragma once

#include "cmd/options/option.h"
#include "collapse/reader.h"

enum weighting {
    WEIGH_BY_PERIOD,
    WEIGH_BY_SAMPLES,
};

struct reading {
    const char *format; /* NULL to go by the content */
    enum weighting weighting;
    bool fold_recursion;
    string_list skip_after;
    struct read_options options;
};

void reading_deinit(struct reading *reading);

/* Adds the files at `paths` to `profile`, whose detail says what to keep. No path, or "-", means
 * standard input. */
MUST_USE struct error *read_files(const struct reading *reading, const char *const *paths,
                                  size_t count, struct profile *profile);

/* Applies the options that change stacks and weights, to a profile from any source. */
void reading_shape(const struct reading *reading, struct profile *profile);
