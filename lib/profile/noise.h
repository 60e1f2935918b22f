/* Telling a change from noise. docs/diff.md gives the model and what it leaves out. */
#pragma once

#include <math.h>

#include "lib/base/compiler.h"

/* One quantity over the runs of one side. A run that adds nothing counts as having measured 0. */
struct series {
    double sum, sum_of_squares;
    double sampling_variance; /* summed over the runs */
};

/* `samples` is how many observations lie behind `value`, or 0 if that is unknown. */
void series_add(struct series *series, double value, uint64_t samples);

enum noise_model {
    NOISE_UNKNOWN,      /* one run a side, without sample counts */
    NOISE_SAMPLING,     /* one run a side */
    NOISE_BETWEEN_RUNS, /* several runs on at least one side */
};

/* One of many functions needs stronger evidence than the total: some would pass by chance. */
enum scrutiny {
    SCRUTINY_TOTAL,
    SCRUTINY_FUNCTION,
};

struct change {
    double before, after; /* the mean of a run */
    double noise;         /* chance explains a difference up to this; 0 if unknown */
};

struct change change_between(struct series before, unsigned runs_before, struct series after,
                             unsigned runs_after, enum scrutiny scrutiny);

static inline double change_size(struct change change)
{
    return fabs(change.after - change.before);
}

enum verdict {
    VERDICT_SAME,
    VERDICT_NOISE, /* they differ, but by no more than chance would explain */
    VERDICT_GREW,
    VERDICT_SHRANK,
    VERDICT_NEW,
    VERDICT_REMOVED,
    VERDICT_COUNT,
};

extern const char *const verdict_names[VERDICT_COUNT];

enum verdict change_verdict(struct change change);

static inline bool change_is_real(struct change change)
{
    return change_verdict(change) > VERDICT_NOISE;
}

/* A picture shows a function in pieces, one for each stack. The variance of its change is shared
 * among them by size, so a level is that of one unit of weight. */
struct noise_levels {
    double self, total;
};

static inline double noise_level(struct change change)
{
    return change.noise ? change.noise * change.noise / (change.before + change.after) : 0;
}

/* `after - before` for such a piece, or 0 if that is within its noise. */
static inline double change_beyond_noise(double before, double after, double level)
{
    return (after - before) * (after - before) > level * (before + after) ? after - before : 0;
}
