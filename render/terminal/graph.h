/* The call tree behind a flame graph on the screen, with every node's totals kept up to date.
 *
 * Counting a profile costs as much as that profile is large, however large the graph has grown.
 * Nodes are never removed, so their ids stay valid. */
#pragma once

#include "render/terminal/glossary.h"

/* Totals are unsigned, so multiplying by TAKE_AWAY and adding is an exact subtraction. */
typedef uint64_t sign;

constexpr sign ADD = 1;
constexpr sign TAKE_AWAY = UINT64_MAX;

/* Of a node with all its descendants. */
struct sums {
    struct tally total;
    uint64_t matched; /* the weight of the stacks that hold a match */
};

/* The same, for a differential. */
struct change_sums {
    uint64_t before;
    uint64_t width; /* each stack at its larger side, so that what was removed still shows */
};

struct graph {
    struct call_tree tree; /* labelled by term */
    ARRAY(struct sums) sums;
    ARRAY(struct change_sums) changes; /* empty unless it is a differential */
    ARRAY(bool) in_match;              /* the node, or one of its callers, matches */
};

void graph_init(struct graph *graph);
void graph_deinit(struct graph *graph);

/* `terms` has one for each of the profile's frames. Without a glossary, no new node matches. */
void graph_count(struct graph *graph, const struct glossary *glossary,
                 const struct profile *profile, const term_id *terms, sign direction);

/* The same, with every stack turned around. */
void graph_count_reversed(struct graph *graph, const struct glossary *glossary,
                          const struct profile *profile, const term_id *terms, sign direction);

/* Makes every weight 0. */
void graph_clear(struct graph *graph);

/* For when the search has changed. */
void graph_find_matches(struct graph *graph, const struct glossary *glossary);

static inline const struct node *graph_node(const struct graph *graph, node_id node)
{
    return &graph->tree.nodes.items[node];
}

static inline uint64_t graph_width(const struct graph *graph, node_id node)
{
    return graph->changes.count ? graph->changes.items[node].width
                                : graph->sums.items[node].total.weight;
}

/* The root's is 0. */
uint32_t graph_depth(const struct graph *graph, node_id node);

bool graph_holds(const struct graph *graph, node_id ancestor, node_id node);
