/* A tree of (parent, label) nodes, each with what was measured in it and not in its callees.
 *
 * A label is any 32-bit id: a frame in a profile, a code location while recording. Node ids stay
 * valid for the life of the tree, and a parent's id is always lower than its children's, so one
 * pass in either direction replaces recursion. The order of ids and of siblings depends on the
 * order of insertion; outline.h gives a canonical one. Not thread-safe. */
#pragma once

#include "lib/base/id_table.h"
#include "lib/base/memory.h"

typedef uint32_t node_id;

#define NODE_ROOT ((node_id)0)

/* Weight is in the profile's unit; samples count the observations behind it. */
struct tally {
    uint64_t weight, samples;
};

struct node {
    node_id parent;
    uint32_t label;
    node_id first_child, next_sibling; /* 0 for none */
    struct tally self;
};

struct call_tree {
    ARRAY(struct node) nodes;
    struct id_table later_children; /* most nodes have one child, which needs no hashing */
    node_id unindexed;              /* if not 0, the nodes from here on are not in that table yet */
    struct tally total;
    bool too_many_nodes, too_heavy; /* a limit was passed, and the tree is no longer true */
};

static inline bool tally_is_empty(struct tally tally)
{
    return (tally.weight | tally.samples) == 0;
}

/* Returns false if a sum does not fit. */
static inline bool tally_add(struct tally *sum, struct tally more)
{
    bool weight_overflowed = ckd_add(&sum->weight, sum->weight, more.weight);
    return !ckd_add(&sum->samples, sum->samples, more.samples) && !weight_overflowed;
}

void call_tree_init(struct call_tree *tree);
void call_tree_deinit(struct call_tree *tree);

static inline uint32_t call_tree_hash(node_id parent, uint32_t label)
{
    return hash_number((uint64_t)parent << 32 | label);
}

/* The rest of call_tree_child(). */
node_id call_tree_other_child(struct call_tree *tree, node_id parent, uint32_t label);

/* Returns the node for `label` under `parent`, adding it if it is new. */
static inline node_id call_tree_child(struct call_tree *tree, node_id parent, uint32_t label)
{
    /* In case it is not the first child, the two waits for memory overlap. */
    __builtin_prefetch(id_table_slot(&tree->later_children, call_tree_hash(parent, label)));
    node_id first = tree->nodes.items[parent].first_child;
    if (first && tree->nodes.items[first].label == label)
        return first;
    return call_tree_other_child(tree, parent, label);
}

/* Adds the nodes of `from`, without their weights, and with `labels[label]` for each label; no two
 * may become the same. Returns each node's new id, in an array that the caller frees. */
node_id *call_tree_graft(struct call_tree *tree, const struct call_tree *from,
                         const uint32_t *labels);

/* Counts stacks that end at `node`. */
static inline void call_tree_add(struct call_tree *tree, node_id node, struct tally tally)
{
    tally_add(&tree->nodes.items[node].self, tally);
    if (UNLIKELY(!tally_add(&tree->total, tally)))
        tree->too_heavy = true;
}
