/* Copying a profile. */
#include "lib/profile/copy.h"

static void copy_keys(struct interner *copy, const struct interner *original)
{
    for (uint32_t id = 1; id < interner_count(original); id++)
        interner_add(copy, interner_key(original, id));
}

void profile_copy(struct profile *copy, const struct profile *original)
{
    profile_init(copy, original->detail);
    copy->facts = original->facts;
    copy_keys(&copy->strings, &original->strings);
    copy_keys(&copy->modules, &original->modules);
    copy_keys(&copy->threads, &original->threads);
    copy_keys(&copy->frames, &original->frames);

    const struct node *nodes = original->tree.nodes.items;
    for (node_id node = 0; node < original->tree.nodes.count; node++) {
        if (node != NODE_ROOT)
            profile_child(copy, nodes[node].parent, nodes[node].label);
        profile_add(copy, node, nodes[node].self);
    }
    for (node_id node = 0; node < original->baseline.count; node++)
        profile_add_baseline(copy, node, original->baseline.items[node]);
    for (size_t i = 0; i < original->timeline.count; i++)
        ARRAY_PUSH(&copy->timeline, original->timeline.items[i]);
}
