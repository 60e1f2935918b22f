/* Two sets of runs compared: a differential profile of their means, and each function's change
 * beside its noise.
 *
 * Add at least one run to each side, then finish. Runs are folded in as they come, so memory does
 * not grow with their number. Functions are matched by name alone, since a new build may move one
 * to another file or inline it. Warnings are left in the notes of `profile`. */
#pragma once

#include "lib/profile/differential.h"
#include "lib/profile/noise.h"

struct comparison_settings {
    const char *names[SIDE_COUNT]; /* of the sides, for reports; may be nullptr */
    bool normalize;                /* scale every run to the mean size of the later ones */
    bool by_line;
    /* Functions matter only for their noise levels, so those of a run without sample counts are
     * not measured. It needs one run a side. */
    bool only_noise;
    bool has_limit;
    double limit; /* on the growth of the total: 0.05 for 5% */
};

struct comparison_side {
    unsigned runs;
    uint64_t samples;  /* in all its runs, if the profile has_samples */
    long double units; /* the size of all its runs, with what filters removed */
    double whole;      /* the mean of that, as a weight of the finished profile */
    uint64_t lost;     /* samples */
    bool has_suffixes; /* in any of its runs */
    struct series total;
};

struct function_change {
    struct slice label; /* followed by a NUL */
    struct change self, total;
};

/* A function that only starts or stops doing work itself is neither new nor removed. */
enum verdict function_self_verdict(const struct function_change *function);

struct comparison {
    struct comparison_settings settings;
    struct comparison_side sides[SIDE_COUNT];
    struct interner labels;
    ARRAY(struct function_series) series; /* by the id of a label */

    /* Complete once it is finished. Figures are weights of `profile`, in its scale. */
    struct profile profile;
    enum noise_model noise;
    struct change total;
    ARRAY(struct function_change) functions; /* the largest change in self first */
    ARRAY(struct noise_levels) noise_levels; /* by the id of a label */
};

void comparison_init(struct comparison *comparison, struct comparison_settings settings);
void comparison_deinit(struct comparison *comparison);

/* Leaves `run` fit only for profile_deinit(). It is refused if it is a differential, or measures
 * something else than the earlier runs. */
[[nodiscard]] struct error *comparison_add(struct comparison *comparison, enum side which,
                                           struct profile *run);

[[nodiscard]] struct error *comparison_finish(struct comparison *comparison);

/* Adds the columns of a differential as one run a side, and finishes. */
[[nodiscard]] struct error *comparison_of_columns(struct comparison *comparison,
                                                  const struct profile *differential);

/* What a side's figures are a part of. When normalising, that is the same for both. */
static inline double comparison_whole(const struct comparison *comparison, enum side side)
{
    return comparison->sides[comparison->settings.normalize ? SIDE_AFTER : side].whole;
}

/* Those of the function with this label; for a thread or the root, that of the total. They are 0
 * if `comparison` is null. */
struct noise_levels comparison_noise_levels(const struct comparison *comparison,
                                            struct slice label);

/* Says whether the total grew beyond both the limit and the noise. */
bool comparison_fails(const struct comparison *comparison);

enum {
    MOST_CULPRITS = 5
};

/* Lists the functions whose self weight explains most of the total's growth, and returns how many
 * there are. */
size_t comparison_culprits(const struct comparison *comparison,
                           const struct function_change *culprits[MOST_CULPRITS]);
