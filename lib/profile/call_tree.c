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

node_id call_tree_other_child(struct call_tree *tree, node_id parent, uint32_t label)
{
    node_id first = tree->nodes.items[parent].first_child;
    uint32_t hash = call_tree_hash(parent, label);
    if (first) {
        ID_TABLE_CANDIDATES (slot, &tree->later_children, hash) {
            const struct node *node = &tree->nodes.items[slot->id];
            if (slot->hash == hash && node->parent == parent && node->label == label)
                return slot->id;
        }
    }
    if (UNLIKELY(tree->nodes.count == UINT32_MAX)) {
        tree->too_many_nodes = true;
        return parent;
    }

    node_id child = (node_id)tree->nodes.count;
    ARRAY_PUSH(&tree->nodes, (struct node){.parent = parent, .label = label});
    struct node *nodes = tree->nodes.items;
    if (first) {
        nodes[child].next_sibling = nodes[first].next_sibling;
        nodes[first].next_sibling = child;
        id_table_add(&tree->later_children, hash, child);
    } else {
        nodes[parent].first_child = child;
    }
    return child;
}
