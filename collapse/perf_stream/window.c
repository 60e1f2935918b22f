/* Counting stacks by site, and turning them into a profile. */
#include "collapse/perf_stream/window.h"

#include "collapse/perf_stream/naming.h"
#include "lib/profile/merge.h"

enum {
    OFF_CPU_LABEL = 0
};

void window_init(struct window *window, uint32_t number, struct profile_detail detail)
{
    *window = (struct window){.number = number, .detail = detail};
    call_tree_init(&window->tree);
}

void window_deinit(struct window *window)
{
    for (size_t i = 0; i < window->images.count; i++)
        image_release(window->images.items[i]);
    ARRAY_FREE(&window->images);
    ARRAY_FREE(&window->sites);
    ARRAY_FREE(&window->timeline);
    interner_deinit(&window->bases);
    interner_deinit(&window->threads);
    call_tree_deinit(&window->tree);
}

void window_hold(struct window *window, struct image *image)
{
    if (image->window == window->number)
        return;
    image->window = window->number;
    image->samples = 0;
    image->owner->kernel_in_use |= image->kind == IMAGE_KERNEL;
    ARRAY_PUSH(&window->images, image_retain(image));
}

static uint32_t label_of(struct window *window, struct site *site)
{
    if (UNLIKELY(site->window != window->number)) {
        window_hold(window, site->image);
        ARRAY_PUSH(&window->sites, site);
        site->window = window->number;
        site->label = (uint32_t)window->sites.count;
    }
    return site->label;
}

static struct site *site_of(const struct window *window, uint32_t label)
{
    return window->sites.items[label - 1];
}

const struct base *window_base(const struct window *window, uint32_t label)
{
    return (const void *)window->bases.keys.items[label - 1].data;
}

node_id window_add_stack(struct window *window, const struct thread_identity *thread,
                         const struct stack *stack)
{
    struct base base = {*thread, stack->ending, stack->doubt};
    enum grouping grouping = window->detail.group_by;
    if (!window->detail.threads && (grouping == GROUP_BY_NAME || grouping == GROUP_BY_NONE))
        base.thread.pid = base.thread.tid = TASK_UNKNOWN; /* so that they share their nodes */
    size_t depth = stack->sites.count;
    for (size_t i = 0; stack->doubt == STACK_BY_NAMES && i < MIN(depth, OUTER_SITES); i++)
        base.outer_labels[i] = label_of(window, stack->sites.items[depth - 1 - i]);

    struct call_tree *tree = &window->tree;
    node_id node = call_tree_child(tree, NODE_ROOT, interner_add(&window->bases, KEY_OF(base)));
    while (depth > 0)
        node = call_tree_child(tree, node, label_of(window, stack->sites.items[--depth]));
    return node;
}

node_id window_add_off_cpu(struct window *window, node_id stack)
{
    return call_tree_child(&window->tree, stack, OFF_CPU_LABEL);
}

node_id window_carry_stack(struct window *window, const struct window *earlier, node_id node,
                           const struct thread_identity *thread)
{
    const struct node *nodes = earlier->tree.nodes.items;
    struct stack stack = {0};
    for (; nodes[node].parent != NODE_ROOT; node = nodes[node].parent)
        ARRAY_PUSH(&stack.sites, site_of(earlier, nodes[node].label));
    stack.ending = window_base(earlier, nodes[node].label)->ending;
    stack.doubt = window_base(earlier, nodes[node].label)->doubt;
    node = window_add_stack(window, thread, &stack);
    ARRAY_FREE(&stack.sites);
    return node;
}

void window_count(struct window *window, node_id node, struct tally tally, uint64_t time,
                  const struct thread_identity *thread)
{
    call_tree_add(&window->tree, node, tally);
    if (window->detail.timeline) {
        uint32_t id = interner_add(&window->threads, KEY_OF(*thread));
        ARRAY_PUSH(&window->timeline, (struct moment){time, tally.weight, node, id});
    }
}

void window_submit(struct window *window, struct naming_pool *pool)
{
    size_t fresh = window->sites.count - window->submitted;
    if (fresh)
        naming_pool_submit(pool, window->sites.items + window->submitted, fresh);
    window->submitted += fresh;
}

static void count_unnamed(struct window *window)
{
    for (size_t i = 0; i < window->images.count; i++)
        window->images.items[i]->unnamed_samples = 0;
    for (node_id id = 1; id < window->tree.nodes.count; id++) {
        const struct node *node = &window->tree.nodes.items[id];
        if (!node->self.samples || node->parent == NODE_ROOT || node->label == OFF_CPU_LABEL)
            continue;
        const struct site *site = site_of(window, node->label);
        if (site->is_unnamed)
            site->image->unnamed_samples += node->self.samples;
    }
}

void window_finish_names(struct window *window, struct naming_pool *pool)
{
    window_submit(window, pool);
    naming_pool_finish(pool);
    for (size_t i = 0; i < window->images.count; i++)
        if (naming_forget_outdated(window->images.items[i]))
            window->submitted = 0;
    window_submit(window, pool);
    naming_pool_finish(pool);
    count_unnamed(window);
}

/* ---- Export ---- */

/* All that a node needs of its site. There may be millions of nodes, in no order of sites. */
struct imported_site {
    uint32_t first;     /* in `frames` */
    frame_id outermost; /* a copy, since most sites have no other */
    uint32_t count;
    bool is_imported, is_unnamed;
};

constexpr size_t NODES_AHEAD = 16;

struct exporter {
    const struct window *window;
    struct profile *profile;
    node_id *named;              /* by node */
    struct imported_site *sites; /* by label */
    ARRAY(frame_id) frames;
    struct interner imports; /* of (image, frame) pairs */
    ARRAY(frame_id) imported;
};

static enum quality ending_of(const struct window *window, const struct base *base)
{
    for (size_t i = 0; i < OUTER_SITES && base->outer_labels[i]; i++)
        if (site_of(window, base->outer_labels[i])->is_entry)
            return QUALITY_CHECKED;
    return base->ending;
}

static node_id export_base(struct exporter *exporter, const struct base *base, uint64_t samples)
{
    struct profile *profile = exporter->profile;
    const struct thread_identity *thread = &base->thread;
    node_id node = profile_thread_root(profile, slice_of(thread->name), thread->pid, thread->tid);
    if (base->doubt == STACK_UNCHECKED)
        return node;
    profile->facts.quality[QUALITY_CHECKED] += samples;
    enum quality ending = ending_of(exporter->window, base);
    if (ending == QUALITY_CHECKED)
        return node;
    profile->facts.quality[ending] += samples;
    return profile_child(profile, node, profile_add_marker(profile, FRAME_TRUNCATED));
}

/* Many sites share a frame, and importing one hashes its long name. */
static frame_id import_frame(struct exporter *exporter, const struct image *image, frame_id frame)
{
    uint64_t pair[] = {(uintptr_t)image, frame};
    uint32_t id = interner_add(&exporter->imports, KEY_OF(pair));
    if (id > exporter->imported.count)
        ARRAY_PUSH(&exporter->imported,
                   profile_import_frame(exporter->profile, &image->names.profile, frame));
    return exporter->imported.items[id - 1];
}

static struct imported_site import_site(struct exporter *exporter, const struct site *site)
{
    size_t first = exporter->frames.count;
    for (uint32_t i = 0; i < site->frame_count; i++)
        ARRAY_PUSH(&exporter->frames, import_frame(exporter, site->image, site->frames[i]));
    frame_id outermost = site->frame_count ? exporter->frames.items[first] : 0;
    return (struct imported_site){(uint32_t)first, outermost, site->frame_count, true,
                                  site->is_unnamed};
}

static node_id export_site(struct exporter *exporter, node_id node, uint32_t label,
                           uint64_t samples)
{
    struct imported_site *site = &exporter->sites[label];
    if (!site->is_imported)
        *site = import_site(exporter, site_of(exporter->window, label));
    if (site->count)
        node = profile_child(exporter->profile, node, site->outermost);
    for (uint32_t i = 1; i < site->count; i++)
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the site's frames were imported
        node = profile_child(exporter->profile, node, exporter->frames.items[site->first + i]);
    if (site->is_unnamed)
        exporter->profile->facts.quality[QUALITY_UNNAMED] += samples;
    return node;
}

static void export_node(struct exporter *exporter, node_id id, const uint64_t *base_samples)
{
    struct profile *profile = exporter->profile;
    const struct node *node = &exporter->window->tree.nodes.items[id];
    node_id named = exporter->named[node->parent];
    if (node->parent == NODE_ROOT) {
        named = export_base(exporter, window_base(exporter->window, node->label),
                            base_samples[node->label]);
    } else if (node->label == OFF_CPU_LABEL) {
        named = profile_child(profile, named, profile_add_marker(profile, FRAME_OFF_CPU));
        profile->facts.quality[QUALITY_OFF_CPU] += node->self.weight;
    } else {
        named = export_site(exporter, named, node->label, node->self.samples);
    }
    profile_add(profile, named, node->self);
    exporter->named[id] = named;
}

static void export_timeline(struct exporter *exporter)
{
    const struct window *window = exporter->window;
    for (size_t i = 0; i < window->timeline.count; i++) {
        struct moment moment = window->timeline.items[i];
        const struct thread_identity *thread =
            (const void *)window->threads.keys.items[moment.thread - 1].data;
        moment.thread =
            profile_add_thread(exporter->profile, slice_of(thread->name), thread->pid, thread->tid);
        moment.node = exporter->named[moment.node];
        ARRAY_PUSH(&exporter->profile->timeline, moment);
    }
    if (window->timeline.count)
        profile_sort_timeline(exporter->profile);
}

/* Returns each base's samples, by its label, and sets `is_used` for the nodes that lead to any
 * weight or sample: a stack at which a thread blocked may have come to no time. `scratch` has room
 * for a number for each node. */
static uint64_t *survey_nodes(const struct window *window, bool *is_used, uint32_t *scratch)
{
    const struct node *nodes = window->tree.nodes.items;
    uint64_t *base_samples = memory_zeroed(interner_count(&window->bases), sizeof *base_samples);
    for (size_t id = 1; id < window->tree.nodes.count; id++) {
        scratch[id] = nodes[id].parent == NODE_ROOT ? nodes[id].label : scratch[nodes[id].parent];
        base_samples[scratch[id]] += nodes[id].self.samples;
        if (!tally_is_empty(nodes[id].self))
            for (size_t at = id; !is_used[at]; at = nodes[at].parent)
                is_used[at] = true;
    }
    return base_samples;
}

static void export_nodes(struct exporter *exporter)
{
    const struct window *window = exporter->window;
    const struct node *nodes = window->tree.nodes.items;
    size_t count = window->tree.nodes.count;
    bool *is_used = memory_zeroed(count, sizeof *is_used);
    uint64_t *base_samples = survey_nodes(window, is_used, exporter->named);
    for (node_id id = 1; id < count; id++) {
        size_t label_ahead = nodes[MIN(id + NODES_AHEAD, count - 1)].label;
        __builtin_prefetch(&exporter->sites[MIN(label_ahead, window->sites.count)]);
        exporter->named[id] = NODE_ROOT;
        if (is_used[id])
            export_node(exporter, id, base_samples);
    }
    free(base_samples);
    free(is_used);
}

void window_export(struct window *window, struct naming_pool *pool, struct profile *profile)
{
    window_finish_names(window, pool);
    struct exporter exporter = {
        .window = window,
        .profile = profile,
        .named = memory_zeroed(window->tree.nodes.count, sizeof *exporter.named),
        .sites = memory_zeroed(window->sites.count + 1, sizeof *exporter.sites),
    };
    export_nodes(&exporter);
    export_timeline(&exporter);
    profile->tree.too_heavy |= window->tree.too_heavy;
    profile->tree.too_many_nodes |= window->tree.too_many_nodes;

    free(exporter.named);
    free(exporter.sites);
    ARRAY_FREE(&exporter.frames);
    ARRAY_FREE(&exporter.imported);
    interner_deinit(&exporter.imports);
}
