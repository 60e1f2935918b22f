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
        if (!tally_is_empty(old.nodes.items[i].self))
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

static bool ends_stacks(const struct profile *profile, node_id node)
{
    return !tally_is_empty(profile->tree.nodes.items[node].self) ||
           !tally_is_empty(profile_baseline(profile, node));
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
    size_t kept = 0;
    for (size_t i = 0; i < profile->timeline.count; i++)
        if (ends_stacks(profile, profile->timeline.items[i].node))
            profile->timeline.items[kept++] = profile->timeline.items[i];
    profile->timeline.count = kept;

    bool *used = memory_zeroed(profile->tree.nodes.count, sizeof *used);
    bool all_used = true;
    for (node_id node = (node_id)profile->tree.nodes.count - 1; node > 0; node--) {
        used[node] |= ends_stacks(profile, node);
        used[profile->tree.nodes.items[node].parent] |= used[node];
        all_used &= used[node];
    }
    if (!all_used)
        regrow(profile, place_if_used, used);
    free(used);
}

void profile_regrow(struct profile *profile, node_placer *place, void *context)
{
    regrow(profile, place, context);
    profile_prune(profile); /* stacks that moved away may have left nodes that lead to none */
}

static node_id place_relabelled(void *new_ids, struct profile *profile, struct call_tree *tree,
                                node_id parent, node_id node)
{
    frame_id id = ((const frame_id *)new_ids)[profile->tree.nodes.items[node].label];
    return id ? call_tree_child(tree, parent, id) : parent;
}

/* A moment names its thread, and must not keep a name that the tree has lost. */
static void rethread_timeline(struct profile *profile, const frame_id *new_ids, frame_id count)
{
    /* A frame may stand for all the threads of one name. */
    ARRAY(const struct frame *) successors = {0};
    ARRAY_EXTEND(&successors, interner_count(&profile->strings));
    for (frame_id id = 1; id < count; id++) {
        const struct frame *frame = profile_frame(profile, id);
        if (frame->thread && new_ids[id] != id)
            successors.items[profile_thread(profile, frame->thread)->name] =
                profile_frame(profile, new_ids[id]);
    }
    for (size_t i = 0; i < profile->timeline.count; i++) {
        thread_id *id = &profile->timeline.items[i].thread;
        const struct profile_thread *thread = profile_thread(profile, *id);
        const struct frame *successor = successors.items[thread->name];
        if (!successor)
            continue;
        string_id name = profile_thread(profile, successor->thread)->name;
        *id = profile_add_thread(profile, profile_string(profile, name), thread->pid, thread->tid);
    }
    ARRAY_FREE(&successors);
}

void profile_edit_frames(struct profile *profile, frame_editor *edit, void *context)
{
    frame_id count = interner_count(&profile->frames);
    frame_id *new_ids = memory_zeroed(count, sizeof *new_ids);
    for (node_id node = 1; node < profile->tree.nodes.count; node++)
        new_ids[profile->tree.nodes.items[node].label] = profile->tree.nodes.items[node].label;

    bool changed = false;
    for (frame_id id = 1; id < count; id++) {
        struct frame frame = *profile_frame(profile, id);
        if (!new_ids[id])
            new_ids[id] = id; /* not in use */
        else if (!edit(context, profile, &frame))
            new_ids[id] = 0;
        else if (memcmp(&frame, profile_frame(profile, id), sizeof frame) != 0)
            new_ids[id] = profile_add_frame(profile, frame);
        changed |= new_ids[id] != id;
    }
    if (changed) {
        regrow(profile, place_relabelled, new_ids);
        rethread_timeline(profile, new_ids, count);
    }
    free(new_ids);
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

struct cut {
    const bool *names;
    enum cut_place place;
    bool *was_cut; /* by old node: at it, or at one of its callers */
};

static node_id place_at_root(void *context, struct profile *profile, struct call_tree *tree,
                             node_id parent, node_id id)
{
    struct cut *cut = context;
    const struct node *node = &profile->tree.nodes.items[id];
    bool starts_over = cut->names[profile_frame(profile, node->label)->name] &&
                       (cut->place == CUT_INNERMOST || !cut->was_cut[node->parent]);
    cut->was_cut[id] = starts_over || cut->was_cut[node->parent];
    return call_tree_child(tree, starts_over ? NODE_ROOT : parent, node->label);
}

void profile_cut_callers(struct profile *profile, const bool *names, enum cut_place place)
{
    struct cut cut = {names, place, memory_zeroed(profile->tree.nodes.count, sizeof(bool))};
    profile_regrow(profile, place_at_root, &cut);
    free(cut.was_cut);
}

static node_id place_reversed(UNUSED void *context, struct profile *profile, struct call_tree *tree,
                              UNUSED node_id parent, node_id node)
{
    const struct node *nodes = profile->tree.nodes.items;
    node_id place = NODE_ROOT;
    if (ends_stacks(profile, node))
        for (; node != NODE_ROOT; node = nodes[node].parent)
            place = call_tree_child(tree, place, nodes[node].label);
    return place;
}

void profile_reverse(struct profile *profile)
{
    regrow(profile, place_reversed, NULL);
    profile->facts.reversed = !profile->facts.reversed;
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
    if (facts->spans) /* its moments are pieces of calls, which cannot be counted as calls */
        profile->timeline.count = 0;
    for (size_t i = 0; i < profile->timeline.count; i++)
        profile->timeline.items[i].weight = 1;
    profile->tree.total.weight = profile->tree.total.samples;
    profile->baseline_total.weight = profile->baseline_total.samples;
    facts->unit = UNIT_SAMPLES;
    facts->scale = 0;
    facts->quality[QUALITY_OFF_CPU] = facts->quality[QUALITY_FILTERED] = 0; /* in the old unit */
    profile_prune(profile); /* blocked time has no samples */
}
