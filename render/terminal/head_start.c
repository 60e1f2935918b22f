/* Preparing views in the background. */
#include "render/terminal/head_start.h"

#include "lib/base/workers.h"

enum {
    FEWEST_NODES = 10000, /* below this, any view opens in a few milliseconds */
    /* A bottom-up graph that nobody opens could take a gigabyte. */
    MOST_NODES = 2000000,
    MOST_FRAMES_IN_ALL = 16000000,
};

/* Stacks may share no ends, so turned over they can have a node for each of their frames. */
static uint64_t count_frames(const struct profile *profile)
{
    const struct call_tree *tree = &profile->tree;
    uint32_t *depths = memory_zeroed(tree->nodes.count, sizeof *depths);
    uint64_t frames = 0;
    for (node_id id = 1; id < tree->nodes.count; id++) {
        depths[id] = depths[tree->nodes.items[id].parent] + 1;
        if (!tally_is_empty(tree->nodes.items[id].self) ||
            !tally_is_empty(profile_baseline(profile, id)))
            frames += depths[id];
    }
    free(depths);
    return frames;
}

static void *work(void *argument)
{
    struct head_start *head_start = argument;
    struct batch *batch = head_start->batch;
    batch_functions(batch, SIDE_AFTER, head_start->by_line);
    if (batch->profile.facts.differential)
        batch_functions(batch, SIDE_BEFORE, head_start->by_line);
    graph_init(&head_start->bottom_up);
    graph_count_reversed(&head_start->bottom_up, nullptr, &batch->profile, batch->terms, ADD);
    return nullptr;
}

void head_start_begin(struct head_start *head_start, struct batch *batch, bool by_line)
{
    size_t nodes = batch->profile.tree.nodes.count;
    if (nodes < FEWEST_NODES || nodes > MOST_NODES ||
        count_frames(&batch->profile) > MOST_FRAMES_IN_ALL)
        return;
    *head_start = (struct head_start){batch, by_line};
    struct error *error = worker_start(&head_start->thread, work, head_start);
    if (error) /* then each view is worked out when it is opened */
        head_start->batch = nullptr;
    error_free(error);
}

bool head_start_finish(struct head_start *head_start, struct graph *bottom_up)
{
    if (!head_start->batch)
        return false;
    pthread_join(head_start->thread, nullptr);
    head_start->batch = nullptr;
    graph_deinit(bottom_up);
    *bottom_up = head_start->bottom_up;
    return true;
}
