/* Removing stacks from a profile, from its baseline and from its timeline. The weight that the tree
 * loses is added to QUALITY_FILTERED. Nodes get new ids. */
#pragma once

#include "lib/profile/profile.h"

/* Returns a flag for each node: whether its stack has a frame whose name is in `names`, a set from
 * pattern.h. The caller frees it. */
bool *profile_stacks_with(const struct profile *profile, const bool *names);

/* Keeps only the stacks that end at the nodes flagged in `kept`. */
void profile_keep_stacks(struct profile *profile, const bool *kept);

/* Nanoseconds since the first sample. It holds `from` but not `to`. */
struct time_window {
    uint64_t from, to;
};

/* Keeps only what happened within the window; blocked time that crosses an edge is cut there. The
 * timeline must be sorted. Fails unless the profile has the times of its samples. */
[[nodiscard]] struct error *profile_keep_window(struct profile *profile, struct time_window window);
