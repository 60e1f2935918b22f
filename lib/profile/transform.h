/* Changes to a whole profile that keep all of its weight. Each keeps the baseline and the timeline
 * in step, and gives nodes new ids. filter.h has the changes that remove weight. */
#pragma once

#include "lib/profile/profile.h"

/* Returns the place in `tree` for the old tree's `node`, whose parent's place is `parent`. The
 * profile still has its old tree meanwhile. */
typedef node_id node_placer(void *context, struct profile *profile, struct call_tree *tree,
                            node_id parent, node_id node);

/* Gives the profile a new tree, in which the stacks that ended at each node end at its place. */
void profile_regrow(struct profile *profile, node_placer *place, void *context);

/* Removes the nodes that lead to no stack, and the moments at nodes where none ends. */
void profile_prune(struct profile *profile);

/* May change `*frame`. Returns false to take it out of every stack. */
typedef bool frame_editor(void *context, struct profile *profile, struct frame *frame);

/* Calls `edit` once for each distinct frame in the tree. Stacks that become equal are merged. */
void profile_edit_frames(struct profile *profile, frame_editor *edit, void *context);

/* Makes a function that calls itself directly appear once. */
void profile_fold_recursion(struct profile *profile);

enum cut_place {
    CUT_OUTERMOST,
    CUT_INNERMOST,
};

/* Makes each stack start at a frame whose name is in `names`, a set from pattern.h. Stacks with no
 * such frame stay whole. */
void profile_cut_callers(struct profile *profile, const bool *names, enum cut_place place);

/* Turns every stack around, so that the tree's first level has the functions that were running and
 * the levels above have their callers. */
void profile_reverse(struct profile *profile);

/* Makes every sample weigh 1. Weights with no sample counts behind them stay, with a note. */
void profile_weigh_by_samples(struct profile *profile);
