/* Making a profile with two columns out of plain ones, and taking it apart again. */
#pragma once

#include "lib/profile/profile.h"

enum side {
    SIDE_BEFORE, /* the baseline */
    SIDE_AFTER,  /* the tree's own weights */
    SIDE_COUNT,
};

/* Adds the stacks of `run`, a plain profile, to one column, and leaves `run` fit only for
 * profile_deinit(). The first run also gives its facts. Timelines and notes are left out. */
[[nodiscard]] struct error *differential_add(struct profile *differential, enum side side,
                                             struct profile *run);

/* Multiplies each column's weights by a factor, so that they add up to its new total, which is in
 * the profile's present scale. Light stacks get decimal places rather than being rounded away. */
[[nodiscard]] struct error *differential_resize(struct profile *differential,
                                                const long double totals[SIDE_COUNT]);

/* For when the weights have just been set to the sample counts: makes them the mean of a run. */
void differential_average_samples(struct profile *differential);

/* Initialises `plain` with one column. */
void differential_extract(struct profile *plain, const struct profile *differential,
                          enum side side);
