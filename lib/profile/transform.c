/* Rebuilding a profile's tree and weights. */
#include "lib/profile/transform.h"

#include "lib/profile/differential.h"

enum {
    REVERSED_GROWTH = 8 /* how many times more nodes a reversed tree seldom passes */
};

static void move_moments(struct profile *profile, const node_id *places)
{
    for (size_t i = 0; i < profile->timeline.count; i++)
        profile->timeline.items[i].node = places[profile->timeline.items[i].node];
}

/* Puts `tree` in the profile. `places` maps the old tree's nodes into it. */
static void move_stacks(struct profile *profile, struct call_tree tree, const node_id *places)
{
    struct call_tree old = profile->tree;
    typeof(profile->baseline) old_baseline = profile->baseline;
    profile->tree = tree;
    profile->tree.too_many_nodes |= old.too_many_nodes;
    profile->tree.too_heavy |= old.too_heavy;
    profile->baseline = (typeof(profile->baseline)){0};
    profile->baseline_total = (struct tally){0};

    for (size_t i = 0; i < old.nodes.count; i++)
        if (!tally_is_empty(old.nodes.items[i].self))
            profile_add(profile, places[i], old.nodes.items[i].self);
    for (size_t i = 0; i < old_baseline.count; i++)
        profile_add_baseline(profile, places[i], old_baseline.items[i]);
    move_moments(profile, places);
    call_tree_deinit(&old);
    ARRAY_FREE(&old_baseline);
}

static void regrow(struct profile *profile, node_placer *place, void *context, size_t likely_nodes)
{
    struct call_tree tree;
    call_tree_init(&tree);
    ARRAY_RESERVE(&tree.nodes, likely_nodes);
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

/* Where a node goes, and its descendants with it. */
enum move {
    MOVE_NOWHERE,
    MOVE_INTO_PARENT,
    MOVE_TO_ROOT,
};

static uint8_t *moves_new(const struct profile *profile)
{
    return memory_zeroed(profile->tree.nodes.count, sizeof(uint8_t));
}

/* Does away with the nodes that would lead to no stack. Says whether any node moves at all. */
static bool settle_moves(const struct profile *profile, uint8_t *moves)
{
    bool *used = memory_zeroed(profile->tree.nodes.count, sizeof *used), any = false;
    for (node_id node = (node_id)profile->tree.nodes.count - 1; node > 0; node--) {
        if (!used[node] && !ends_stacks(profile, node))
            moves[node] = MOVE_INTO_PARENT;
        else if (moves[node] != MOVE_TO_ROOT)
            used[profile->tree.nodes.items[node].parent] = true;
        any |= moves[node] != MOVE_NOWHERE;
    }
    free(used);
    return any;
}

/* Carries out and frees `moves`. `new_labels`, by frame id, may be nullptr.
 *
 * No node becomes more than one, so the new tree can overwrite the old one as that is read. On a
 * large tree, fresh memory would cost more than all the rest. */
static void rearrange(struct profile *profile, uint8_t *moves, const frame_id *new_labels)
{
    if (!settle_moves(profile, moves) && !new_labels) {
        free(moves);
        return;
    }
    struct call_tree *tree = &profile->tree;
    size_t count = tree->nodes.count;
    node_id *places = memory_zeroed(count, sizeof *places);
    tree->nodes.count = 1;
    tree->nodes.items[NODE_ROOT].first_child = 0;
    id_table_deinit(&tree->later_children);

    for (node_id id = 1; id < count; id++) {
        struct node old = tree->nodes.items[id];
        node_id place = moves[id] == MOVE_TO_ROOT ? NODE_ROOT : places[old.parent];
        if (moves[id] != MOVE_INTO_PARENT)
            place = call_tree_child(tree, place, new_labels ? new_labels[old.label] : old.label);
        places[id] = place;
        tally_add(&tree->nodes.items[place].self, old.self);
    }
    for (node_id id = 1; id < profile->baseline.count; id++) {
        struct tally before = profile->baseline.items[id];
        profile->baseline.items[id] = (struct tally){0};
        tally_add(&profile->baseline.items[places[id]], before);
    }
    profile->baseline.count = MIN(profile->baseline.count, tree->nodes.count);
    move_moments(profile, places);
    free(places);
    free(moves);
}

void profile_prune(struct profile *profile)
{
    size_t kept = 0;
    for (size_t i = 0; i < profile->timeline.count; i++)
        if (ends_stacks(profile, profile->timeline.items[i].node))
            profile->timeline.items[kept++] = profile->timeline.items[i];
    profile->timeline.count = kept;
    rearrange(profile, moves_new(profile), nullptr);
}

void profile_regrow(struct profile *profile, node_placer *place, void *context)
{
    regrow(profile, place, context, 0);
    profile_prune(profile); /* stacks that moved away may have left nodes that lead to none */
}

/* A moment names its thread, and must not keep a name that the tree has lost. */
static void rethread_timeline(struct profile *profile, const frame_id *new_ids, frame_id count)
{
    /* A frame may stand for all the threads of one name. */
    const struct frame **successors =
        memory_zeroed(interner_count(&profile->strings), sizeof *successors);
    for (frame_id id = 1; id < count; id++) {
        const struct frame *frame = profile_frame(profile, id);
        if (frame->thread && new_ids[id] != id)
            successors[profile_thread(profile, frame->thread)->name] =
                profile_frame(profile, new_ids[id]);
    }
    for (size_t i = 0; i < profile->timeline.count; i++) {
        thread_id *id = &profile->timeline.items[i].thread;
        const struct profile_thread *thread = profile_thread(profile, *id);
        const struct frame *successor = successors[thread->name];
        if (!successor)
            continue;
        string_id name = profile_thread(profile, successor->thread)->name;
        *id = profile_add_thread(profile, profile_string(profile, name), thread->pid, thread->tid);
    }
    free(successors);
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
        uint8_t *moves = moves_new(profile);
        for (node_id node = 1; node < profile->tree.nodes.count; node++)
            if (!new_ids[profile->tree.nodes.items[node].label])
                moves[node] = MOVE_INTO_PARENT;
        rearrange(profile, moves, new_ids);
        rethread_timeline(profile, new_ids, count);
    }
    free(new_ids);
}

void profile_fold_recursion(struct profile *profile)
{
    const struct node *nodes = profile->tree.nodes.items;
    uint8_t *moves = moves_new(profile);
    for (node_id node = 1; node < profile->tree.nodes.count; node++) {
        const struct frame *frame = profile_frame(profile, nodes[node].label);
        const struct frame *caller = profile_frame(profile, nodes[nodes[node].parent].label);
        if (nodes[node].parent != NODE_ROOT && frame->name == caller->name &&
            caller->kind != FRAME_THREAD &&
            (frame->kind == FRAME_KERNEL) == (caller->kind == FRAME_KERNEL))
            moves[node] = MOVE_INTO_PARENT;
    }
    rearrange(profile, moves, nullptr);
}

void profile_cut_callers(struct profile *profile, const bool *names, enum cut_place place)
{
    const struct node *nodes = profile->tree.nodes.items;
    uint8_t *moves = moves_new(profile);
    bool *was_cut =
        memory_zeroed(profile->tree.nodes.count, sizeof *was_cut); /* here or in a caller */
    for (node_id node = 1; node < profile->tree.nodes.count; node++) {
        was_cut[node] = was_cut[nodes[node].parent];
        if ((place == CUT_INNERMOST || !was_cut[node]) &&
            names[profile_frame(profile, nodes[node].label)->name]) {
            moves[node] = MOVE_TO_ROOT;
            was_cut[node] = true;
        }
    }
    free(was_cut);
    rearrange(profile, moves, nullptr);
}

static node_id place_reversed([[maybe_unused]] void *context, struct profile *profile,
                              struct call_tree *tree, [[maybe_unused]] node_id parent, node_id node)
{
    const struct node *nodes = profile->tree.nodes.items;
    node_id place = NODE_ROOT;
    if (!ends_stacks(profile, node))
        return place;
    for (; node != NODE_ROOT && tree->nodes.items[place].first_child; node = nodes[node].parent)
        place = call_tree_child(tree, place, nodes[node].label);
    /* Most of a stack is past the point where it parts from all others, with nothing to search. */
    for (; node != NODE_ROOT; node = nodes[node].parent)
        place = call_tree_other_child(tree, place, nodes[node].label);
    return place;
}

void profile_reverse(struct profile *profile)
{
    /* Stacks share far fewer ends than starts, so the tree grows. Room that is never touched costs
     * nothing, whereas growing into it step by step would copy the tree over and over. */
    regrow(profile, place_reversed, nullptr, profile->tree.nodes.count * REVERSED_GROWTH);
    profile->facts.reversed = !profile->facts.reversed;
}

/* Earlier filters left only a weight behind. That gives a count if all samples weigh alike, as
 * those of CPU time do. Otherwise the count is unknown, and this returns 0. */
static uint64_t filtered_samples(const struct profile *profile)
{
    const struct facts *facts = &profile->facts;
    struct tally left = profile->tree.total;
    if (facts->unit != UNIT_NANOSECONDS || facts->wall_clock || facts->spans ||
        left.weight < MAX(left.samples, 1))
        return 0;
    return (uint64_t)((long double)facts->quality[QUALITY_FILTERED] * left.samples / left.weight +
                      0.5L);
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
    facts->quality[QUALITY_FILTERED] = filtered_samples(profile);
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
    facts->quality[QUALITY_OFF_CPU] = 0;
    profile_prune(profile); /* blocked time has no samples */
    if (facts->differential)
        differential_average_samples(profile);
}
