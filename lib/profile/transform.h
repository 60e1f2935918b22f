/* Changes to a whole profile. Each keeps its baseline and timeline in step. */
#pragma once

#include "lib/profile/profile.h"

/* Returns the place in `tree` for the old tree's `node`, whose parent's place is `parent`. The
 * profile still has its old tree meanwhile. */
typedef node_id node_placer(void *context, struct profile *profile, struct call_tree *tree,
                            node_id parent, node_id node);

/* Gives the profile a new tree, in which the stacks that ended at each node end at its place. */
void profile_regrow(struct profile *profile, node_placer *place, void *context);

/* Removes the nodes that lead to no stack. */
void profile_prune(struct profile *profile);

/* Makes a function that calls itself directly appear once. */
void profile_fold_recursion(struct profile *profile);

/* Removes the callers of the innermost frame that has one of these names, the thread included.
 * Other stacks stay whole. */
void profile_skip_callers(struct profile *profile, const char *const *names, size_t count);

/* Makes every sample weigh 1. Weights with no sample counts behind them stay, with a note. */
void profile_weigh_by_samples(struct profile *profile);
