/* What has been counted since the last take: a tree of sites, which becomes a profile once they
 * have names. Counting needs no names, so these may come late, or improve. */
#pragma once

#include "collapse/perf_stream/naming_pool.h"
#include "collapse/perf_stream/stack.h"

enum {
    /* A chain of frame pointers can run on past its last real frame. */
    OUTER_SITES = 3
};

/* All that decides what goes under a stack's outermost frame. It is interned as bytes. */
struct base {
    struct thread_identity thread;
    enum quality ending;
    enum stack_doubt doubt;
    uint32_t outer_labels[OUTER_SITES]; /* with STACK_BY_NAMES */
};

struct window {
    uint32_t number; /* from 1 */
    struct profile_detail detail;
    struct call_tree tree; /* labelled by base just under the root, and by site from there on */
    struct interner bases;
    site_list sites;              /* by label - 1 */
    size_t submitted;             /* how many of them the naming pool has had */
    ARRAY(struct image *) images; /* retained */
    struct interner threads;      /* of the timeline */
    ARRAY(struct moment) timeline;
};

void window_init(struct window *window, uint32_t number, struct profile_detail detail);
void window_deinit(struct window *window);

/* `label` is that of a node just under the root. */
const struct base *window_base(const struct window *window, uint32_t label);

/* Keeps an image for as long as the window. */
void window_hold(struct window *window, struct image *image);

/* Returns the node for a thread's stack, which may have no sites. */
node_id window_add_stack(struct window *window, const struct thread_identity *thread,
                         const struct stack *stack);

/* Returns the node that blocked time goes in, on top of a stack. */
node_id window_add_off_cpu(struct window *window, node_id stack);

/* Returns the node in `window` for the same stack as `node` in an earlier window. */
node_id window_carry_stack(struct window *window, const struct window *earlier, node_id node,
                           const struct thread_identity *thread);

void window_count(struct window *window, node_id node, struct tally tally, uint64_t time,
                  const struct thread_identity *thread);

/* Hands the sites that are new to the naming pool. */
void window_submit(struct window *window, struct naming_pool *pool);

/* Waits for the names, and sets each image's `unnamed_samples`. */
void window_finish_names(struct window *window, struct naming_pool *pool);

/* Does that, and adds the stacks, timeline and quality counts to `profile`. */
void window_export(struct window *window, struct naming_pool *pool, struct profile *profile);
