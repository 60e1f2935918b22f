/* Counting profiles into a graph, and out of it. */
#include "render/terminal/graph.h"

#include "lib/profile/copy.h"
#include "lib/profile/transform.h"

void graph_init(struct graph *graph)
{
    *graph = (struct graph){0};
    call_tree_init(&graph->tree);
    ARRAY_EXTEND(&graph->sums, 1);
    ARRAY_EXTEND(&graph->in_match, 1);
}

void graph_deinit(struct graph *graph)
{
    call_tree_deinit(&graph->tree);
    ARRAY_FREE(&graph->sums);
    ARRAY_FREE(&graph->changes);
    ARRAY_FREE(&graph->in_match);
}

static void mark_matches(struct graph *graph, const struct glossary *glossary, size_t first)
{
    ARRAY_EXTEND(&graph->in_match, graph->tree.nodes.count);
    bool *in_match = graph->in_match.items;
    for (size_t id = first; glossary && id < graph->tree.nodes.count; id++) {
        const struct node *node = &graph->tree.nodes.items[id];
        in_match[id] = in_match[node->parent] | glossary_term(glossary, node->label)->matches;
    }
}

/* Returns the place in the graph of each of the profile's nodes, for the caller to free. */
static node_id *place_nodes(struct graph *graph, const struct glossary *glossary,
                            const struct profile *profile, const term_id *terms)
{
    size_t count = profile->tree.nodes.count, known = graph->tree.nodes.count;
    node_id *places = memory_new(count, sizeof *places);
    places[NODE_ROOT] = NODE_ROOT;
    ARRAY_RESERVE(&graph->tree.nodes, count);
    for (size_t id = 1; id < count; id++) {
        const struct node *node = &profile->tree.nodes.items[id];
        places[id] = call_tree_child(&graph->tree, places[node->parent], terms[node->label]);
    }
    ARRAY_EXTEND(&graph->sums, graph->tree.nodes.count);
    mark_matches(graph, glossary, known);
    return places;
}

static struct tally tally_with(struct tally sum, struct tally more, sign direction)
{
    return (struct tally){sum.weight + more.weight * direction,
                          sum.samples + more.samples * direction};
}

static void sums_add(struct sums *sums, struct sums more, sign direction)
{
    sums->total = tally_with(sums->total, more.total, direction);
    sums->matched += more.matched * direction;
}

static void add_to_sums(struct graph *graph, const struct profile *profile, const node_id *places,
                        sign direction)
{
    struct sums *sums = memory_zeroed(profile->tree.nodes.count, sizeof *sums);
    for (size_t id = profile->tree.nodes.count; id-- > 0;) {
        const struct node *node = &profile->tree.nodes.items[id];
        node_id place = places[id];
        uint64_t matched = graph->in_match.items[place] ? node->self.weight : 0;
        sums_add(&sums[id], (struct sums){node->self, matched}, ADD);
        sums_add(&graph->sums.items[place], sums[id], direction);
        if (id != NODE_ROOT)
            sums_add(&sums[node->parent], sums[id], ADD);
    }
    free(sums);
}

/* Works all sums out from the nodes' own weights. */
static void sum_up(struct graph *graph)
{
    struct sums *sums = graph->sums.items;
    for (node_id id = 0; id < graph->sums.count; id++) {
        struct tally self = graph_node(graph, id)->self;
        sums[id] = (struct sums){self, graph->in_match.items[id] ? self.weight : 0};
    }
    for (node_id id = (node_id)graph->sums.count - 1; id != NODE_ROOT; id--)
        sums_add(&sums[graph_node(graph, id)->parent], sums[id], ADD);
}

/* A differential comes whole, so the graph holds nothing else. */
static void count_changes(struct graph *graph, const struct profile *profile, const node_id *places)
{
    graph->changes.count = 0;
    ARRAY_EXTEND(&graph->changes, graph->tree.nodes.count);
    struct change_sums *changes = graph->changes.items;
    for (node_id id = 0; id < profile->baseline.count; id++)
        changes[places[id]].before += profile_baseline(profile, id).weight;
    for (node_id id = 0; id < graph->tree.nodes.count; id++)
        changes[id].width = MAX(changes[id].before, graph_node(graph, id)->self.weight);
    for (node_id id = (node_id)graph->tree.nodes.count - 1; id != NODE_ROOT; id--) {
        struct change_sums *parent = &changes[graph_node(graph, id)->parent];
        parent->before += changes[id].before;
        if (ckd_add(&parent->width, parent->width, changes[id].width))
            parent->width = UINT64_MAX;
    }
}

void graph_count(struct graph *graph, const struct glossary *glossary,
                 const struct profile *profile, const term_id *terms, sign direction)
{
    node_id *places = place_nodes(graph, glossary, profile, terms);
    for (size_t id = 0; id < profile->tree.nodes.count; id++) {
        struct tally *self = &graph->tree.nodes.items[places[id]].self;
        *self = tally_with(*self, profile->tree.nodes.items[id].self, direction);
    }
    if (profile->tree.nodes.count > graph->tree.nodes.count / 2)
        sum_up(graph); /* as quick, and it needs no memory */
    else
        add_to_sums(graph, profile, places, direction);
    if (profile->facts.differential)
        count_changes(graph, profile, places);
    free(places);
}

void graph_count_reversed(struct graph *graph, const struct glossary *glossary,
                          const struct profile *profile, const term_id *terms, sign direction)
{
    struct profile reversed;
    profile_copy(&reversed, profile);
    profile_reverse(&reversed);
    graph_count(graph, glossary, &reversed, terms, direction);
    profile_deinit(&reversed);
}

void graph_clear(struct graph *graph)
{
    for (size_t id = 0; id < graph->tree.nodes.count; id++) {
        graph->tree.nodes.items[id].self = (struct tally){0};
        graph->sums.items[id] = (struct sums){0};
    }
}

void graph_find_matches(struct graph *graph, const struct glossary *glossary)
{
    mark_matches(graph, glossary, 1);
    sum_up(graph);
}

uint32_t graph_depth(const struct graph *graph, node_id node)
{
    uint32_t depth = 0;
    for (; node != NODE_ROOT; node = graph_node(graph, node)->parent)
        depth++;
    return depth;
}

bool graph_holds(const struct graph *graph, node_id ancestor, node_id node)
{
    while (node > ancestor)
        node = graph_node(graph, node)->parent;
    return node == ancestor;
}
