/* Rebuilding a profile's tree and weights. */
#include "lib/profile/transform.h"

/* Puts `tree` in the profile. `places` maps the old tree's nodes into it. */
static void move_stacks(struct profile *profile, struct call_tree tree, const node_id *places)
{
    struct call_tree old = profile->tree;
    __typeof__(profile->baseline) old_baseline = profile->baseline;
    profile->tree = tree;
    profile->tree.too_many_nodes |= old.too_many_nodes;
    profile->tree.too_heavy |= old.too_heavy;
    profile->baseline = (__typeof__(profile->baseline)){0};
    profile->baseline_total = (struct tally){0};

    for (size_t i = 0; i < old.nodes.count; i++)
        profile_add(profile, places[i], old.nodes.items[i].self);
    for (size_t i = 0; i < old_baseline.count; i++)
        profile_add_baseline(profile, places[i], old_baseline.items[i]);
    for (size_t i = 0; i < profile->timeline.count; i++)
        profile->timeline.items[i].node = places[profile->timeline.items[i].node];
    call_tree_deinit(&old);
    ARRAY_FREE(&old_baseline);
}

static void regrow(struct profile *profile, node_placer *place, void *context)
{
    struct call_tree tree;
    call_tree_init(&tree);
    node_id *places = memory_zeroed(profile->tree.nodes.count, sizeof *places);
    for (node_id node = 1; node < profile->tree.nodes.count; node++)
        places[node] =
            place(context, profile, &tree, places[profile->tree.nodes.items[node].parent], node);
    move_stacks(profile, tree, places);
    free(places);
}

static node_id place_if_used(void *used, struct profile *profile, struct call_tree *tree,
                             node_id parent, node_id node)
{
    return ((const bool *)used)[node]
               ? call_tree_child(tree, parent, profile->tree.nodes.items[node].label)
               : parent;
}

void profile_prune(struct profile *profile)
{
    const struct node *nodes = profile->tree.nodes.items;
    bool *used = memory_zeroed(profile->tree.nodes.count, sizeof *used);
    bool all_used = true;
    for (node_id node = (node_id)profile->tree.nodes.count - 1; node > 0; node--) {
        used[node] |=
            !tally_is_empty(nodes[node].self) || !tally_is_empty(profile_baseline(profile, node));
        used[nodes[node].parent] |= used[node];
        all_used &= used[node];
    }
    if (!all_used)
        regrow(profile, place_if_used, used);
    free(used);
}

void profile_regrow(struct profile *profile, node_placer *place, void *context)
{
    regrow(profile, place, context);
    profile_prune(profile);
}

static node_id place_once(UNUSED void *context, struct profile *profile, struct call_tree *tree,
                          node_id parent, node_id node)
{
    frame_id id = profile->tree.nodes.items[node].label;
    const struct frame *frame = profile_frame(profile, id);
    const struct frame *caller = profile_frame(profile, tree->nodes.items[parent].label);
    bool recurs = parent != NODE_ROOT && frame->name == caller->name &&
                  caller->kind != FRAME_THREAD &&
                  (frame->kind == FRAME_KERNEL) == (caller->kind == FRAME_KERNEL);
    return recurs ? parent : call_tree_child(tree, parent, id);
}

void profile_fold_recursion(struct profile *profile)
{
    profile_regrow(profile, place_once, NULL);
}

static node_id place_at_root(void *is_root, struct profile *profile, struct call_tree *tree,
                             node_id parent, node_id node)
{
    frame_id id = profile->tree.nodes.items[node].label;
    bool starts_over = ((const bool *)is_root)[profile_frame(profile, id)->name];
    return call_tree_child(tree, starts_over ? NODE_ROOT : parent, id);
}

void profile_skip_callers(struct profile *profile, const char *const *names, size_t count)
{
    bool *is_root = memory_zeroed(interner_count(&profile->strings), sizeof *is_root);
    for (size_t i = 0; i < count; i++) {
        string_id name = interner_find(&profile->strings, slice_of(names[i]));
        if (name)
            is_root[name] = true;
        else
            profile_note(profile, false, "--skip-after: no frame is named '%s'", names[i]);
    }
    profile_regrow(profile, place_at_root, is_root);
    free(is_root);
}

void profile_weigh_by_samples(struct profile *profile)
{
    struct facts *facts = &profile->facts;
    if (facts->unit == UNIT_SAMPLES || profile_is_empty(profile))
        return;
    if (!facts->has_samples) {
        profile_note(profile, false,
                     "--weight samples: the input has weights but no sample counts, so the weights "
                     "stay");
        return;
    }
    for (size_t i = 0; i < profile->tree.nodes.count; i++)
        profile->tree.nodes.items[i].self.weight = profile->tree.nodes.items[i].self.samples;
    for (size_t i = 0; i < profile->baseline.count; i++)
        profile->baseline.items[i].weight = profile->baseline.items[i].samples;
    for (size_t i = 0; i < profile->timeline.count; i++)
        profile->timeline.items[i].weight = 1;
    profile->tree.total.weight = profile->tree.total.samples;
    profile->baseline_total.weight = profile->baseline_total.samples;
    facts->unit = UNIT_SAMPLES;
    facts->scale = 0;
    facts->quality[QUALITY_OFF_CPU] = facts->quality[QUALITY_FILTERED] = 0; /* in the old unit */
}
