/* Joining call trees. */
#include <criterion/criterion.h>

#include "lib/profile/call_tree.h"
#include "tests/support/profiles.h"

static const uint32_t mirrored[] = {4, 3, 2, 1, 0};

static void grow_at_random(struct call_tree *tree, uint64_t *state)
{
    for (int i = 0; i < 300; i++)
        call_tree_child(tree, random_below(state, (uint32_t)tree->nodes.count),
                        random_below(state, COUNT_OF(mirrored)));
}

static void check_each_node_is_found(struct call_tree *tree)
{
    for (node_id id = 1; id < tree->nodes.count; id++) {
        struct node node = tree->nodes.items[id];
        cr_assert_eq(call_tree_child(tree, node.parent, node.label), id);
    }
}

Test(call_tree, grafts_add_no_node_twice_however_they_are_followed)
{
    uint64_t state = 3;
    struct call_tree tree;
    call_tree_init(&tree);
    for (int round = 0; round < 9; round++) {
        struct call_tree branch;
        call_tree_init(&branch);
        grow_at_random(&branch, &state);
        node_id *ids = call_tree_graft(&tree, &branch, mirrored);
        for (node_id id = 1; id < branch.nodes.count; id++) {
            const struct node *old = &branch.nodes.items[id], *new = &tree.nodes.items[ids[id]];
            cr_assert_eq(new->parent, ids[old->parent]);
            cr_assert_eq(new->label, mirrored[old->label]);
        }
        free(ids);
        call_tree_deinit(&branch);
        if (round % 3 == 1)
            grow_at_random(&tree, &state);
    }
    check_each_node_is_found(&tree);
    call_tree_deinit(&tree);
}
