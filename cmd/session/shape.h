/* The middle stage of the pipeline: the options that filter and rearrange stacks, applied in the
 * order that docs/shaping.md gives.
 *
 * Nothing here prints. What the user should hear is left in the profile's notes, so a viewer can
 * shape a profile_copy() again and again. One thread at a time may use a `struct shaping`. */
#pragma once

#include "lib/profile/filter.h"
#include "lib/profile/pattern.h"

enum weighting {
    WEIGH_BY_PERIOD,
    WEIGH_BY_SAMPLES,
};

/* A name is chosen if any of them matches. */
typedef ARRAY(struct pattern *) pattern_list;

struct renaming {
    struct pattern *pattern;
    const char *replacement;
};

typedef ARRAY(struct renaming) renaming_list;

/* All zeroes changes nothing. It owns its patterns. */
struct shaping {
    enum weighting weighting;
    struct time_window window; /* `to` is 0 for no window */
    pattern_list threads;
    enum grouping group_by;
    bool no_inline, lines;
    renaming_list renamings;
    pattern_list focus, ignore;
    pattern_list root_at, base, skip_after;
    pattern_list hide;
    bool fold_recursion;
    bool reverse;
};

void shaping_deinit(struct shaping *shaping);

/* Changes `detail` to what readers must keep for this shaping. */
void shaping_require(const struct shaping *shaping, struct profile_detail *detail);

/* Says whether the shaping can remove weight. */
bool shaping_filters(const struct shaping *shaping);

/* Also sorts the timeline. After an error the profile is sound, but only partly shaped. */
[[nodiscard]] struct error *shaping_apply(const struct shaping *shaping, struct profile *profile);
