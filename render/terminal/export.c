/* The stacks in the open view, as a profile to save. */
#include "lib/profile/copy.h"
#include "lib/profile/filter.h"
#include "lib/profile/merge.h"
#include "lib/profile/transform.h"
#include "render/terminal/explorer.h"

static void add_copy(struct profile *sum, const struct batch *batch)
{
    struct profile copy;
    profile_copy(&copy, &batch->profile);
    error_free(profile_merge(sum, &copy)); /* as when a batch grows old */
    profile_deinit(&copy);
}

/* Flags the stacks that start as the zoomed frame's does. */
static void choose_zoomed(const struct flame *flame, const struct profile *profile,
                          const term_id *terms, bool *kept)
{
    uint32_t goal = graph_depth(&flame->graph, flame->zoomed);
    uint32_t *agreed = memory_zeroed(profile->tree.nodes.count, sizeof *agreed); /* frames */
    for (node_id id = 1; id < profile->tree.nodes.count; id++) {
        const struct node *node = &profile->tree.nodes.items[id];
        uint32_t depth = agreed[node->parent];
        if (depth < goal) /* the layout starts with that stack */
            depth = graph_node(&flame->graph, flame->boxes.items[depth + 1].node)->label ==
                            terms[node->label]
                        ? depth + 1
                        : UINT32_MAX;
        agreed[id] = depth;
        kept[id] = depth == goal;
    }
    free(agreed);
}

static void choose_through(const struct table *calls, const struct profile *profile,
                           const term_id *terms, bool *kept)
{
    for (node_id id = 1; id < profile->tree.nodes.count; id++) {
        const struct node *node = &profile->tree.nodes.items[id];
        kept[id] = kept[node->parent] ||
                   glossary_term(calls->glossary, terms[node->label])->function == calls->subject;
    }
}

void explorer_export(struct explorer *explorer, struct profile *profile)
{
    profile_init(profile, (struct profile_detail){0});
    if (!explorer->only_recent)
        add_copy(profile, explorer->shown.old);
    for (size_t i = 0; i < explorer->shown.recent.count; i++)
        add_copy(profile, explorer->shown.recent.items[i]);
    profile_sort_timeline(profile);
    if (explorer->view == VIEW_BOTTOM_UP)
        profile_reverse(profile);

    const struct flame *flame = explorer_flame(explorer);
    if (flame ? flame->zoomed == NODE_ROOT : explorer->view != VIEW_CALLS)
        return;
    term_id *terms = glossary_add(&explorer->glossary, profile);
    bool *kept = memory_zeroed(profile->tree.nodes.count, sizeof *kept);
    explorer_refresh(explorer);
    if (flame)
        choose_zoomed(flame, profile, terms, kept);
    else
        choose_through(&explorer->calls, profile, terms, kept);
    profile_keep_stacks(profile, kept);
    free(kept);
    free(terms);
}
