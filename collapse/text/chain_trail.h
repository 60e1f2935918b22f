/* What the text of one stack, printed leaf first, has taught about the next: they share most of
 * their callers, and comparing those bytes is far quicker than parsing them again. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/base/scan.h"
#include "lib/profile/call_tree.h"

/* The end of a chain, `size` bytes long, and the node that it leads to. */
struct chain_step {
    size_t size;
    uint32_t depth;
    node_id node;
};

/* Empty `text` whenever the root changes, or its bytes go away without being kept. */
struct chain_trail {
    struct slice text;
    ARRAY(struct chain_step) steps;
    struct buffer kept;
};

/* Copies the text, which is about to go away. A deep stack may be all that a block holds. */
static inline void chain_trail_keep(struct chain_trail *trail)
{
    if (trail->text.data == trail->kept.data)
        return;
    trail->kept.size = 0;
    buffer_add(&trail->kept, trail->text);
    trail->text = buffer_slice(&trail->kept);
}

static inline void chain_trail_deinit(struct chain_trail *trail)
{
    ARRAY_FREE(&trail->steps);
    buffer_deinit(&trail->kept);
}

/* Drops the steps that `chain` does not share with the trail, and returns the last one left. */
static inline struct chain_step chain_trail_rejoin(struct chain_trail *trail, node_id root,
                                                   struct slice chain)
{
    size_t shared = scan_common_suffix(chain, trail->text);
    trail->text = chain;
    for (; trail->steps.count; trail->steps.count--) {
        struct chain_step step = trail->steps.items[trail->steps.count - 1];
        if (step.size < shared || (step.size == shared && shared == chain.size))
            return step;
    }
    return (struct chain_step){.node = root};
}
