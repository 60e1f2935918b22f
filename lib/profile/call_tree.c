/* Growing a call tree. */
#include "lib/profile/call_tree.h"

void call_tree_init(struct call_tree *tree)
{
    *tree = (struct call_tree){0};
    ARRAY_PUSH(&tree->nodes, (struct node){0});
}

void call_tree_deinit(struct call_tree *tree)
{
    ARRAY_FREE(&tree->nodes);
    id_table_deinit(&tree->later_children);
}

static void index_if_later(struct call_tree *tree, node_id id)
{
    const struct node *nodes = tree->nodes.items, *node = &nodes[id];
    if (nodes[node->parent].first_child != id)
        id_table_add(&tree->later_children, call_tree_hash(node->parent, node->label), id);
}

static void complete_index(struct call_tree *tree)
{
    for (node_id id = tree->unindexed; id && id < tree->nodes.count; id++)
        index_if_later(tree, id);
    tree->unindexed = 0;
}

/* Returns 0 if the index has no such node. */
static inline node_id find_later_child(const struct call_tree *tree, node_id parent, uint32_t label)
{
    uint32_t hash = call_tree_hash(parent, label);
    ID_TABLE_CANDIDATES (slot, &tree->later_children, hash) {
        const struct node *node = &tree->nodes.items[slot->id];
        if (slot->hash == hash && node->parent == parent && node->label == label)
            return slot->id;
    }
    return 0;
}

/* Leaves the index to the caller. Returns `parent` if the tree is full. */
static inline node_id add_child(struct call_tree *tree, node_id parent, uint32_t label)
{
    if (UNLIKELY(tree->nodes.count == UINT32_MAX)) {
        tree->too_many_nodes = true;
        return parent;
    }
    node_id child = (node_id)tree->nodes.count;
    ARRAY_PUSH(&tree->nodes, (struct node){.parent = parent, .label = label});
    struct node *nodes = tree->nodes.items;
    node_id first = nodes[parent].first_child;
    if (first) {
        nodes[child].next_sibling = nodes[first].next_sibling;
        nodes[first].next_sibling = child;
    } else {
        nodes[parent].first_child = child;
    }
    return child;
}

node_id call_tree_other_child(struct call_tree *tree, node_id parent, uint32_t label)
{
    if (UNLIKELY(tree->unindexed))
        complete_index(tree);
    if (!tree->nodes.items[parent].first_child)
        return add_child(tree, parent, label);
    node_id child = find_later_child(tree, parent, label);
    if (!child && (child = add_child(tree, parent, label)) != parent)
        index_if_later(tree, child);
    return child;
}

/* No node comes twice, so none that is added here is looked for here. Most joined trees are only
 * read from then on, and so their new nodes are indexed when that is first needed. */
node_id *call_tree_graft(struct call_tree *tree, const struct call_tree *from,
                         const uint32_t *labels)
{
    complete_index(tree);
    tree->unindexed = (node_id)tree->nodes.count;
    ARRAY_RESERVE(&tree->nodes, tree->nodes.count + from->nodes.count);
    node_id *ids = memory_new(from->nodes.count, sizeof *ids);
    ids[NODE_ROOT] = NODE_ROOT;
    for (size_t i = 1; i < from->nodes.count; i++) {
        node_id parent = ids[from->nodes.items[i].parent], found = 0;
        uint32_t label = labels[from->nodes.items[i].label];
        node_id first = parent < tree->unindexed ? tree->nodes.items[parent].first_child : 0;
        if (first)
            found = tree->nodes.items[first].label == label ? first
                                                            : find_later_child(tree, parent, label);
        ids[i] = found ?: add_child(tree, parent, label);
    }
    return ids;
}
