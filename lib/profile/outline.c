/* Laying a call tree out in canonical order. */
#include "lib/profile/outline.h"

/* A node that waits for its row. Those that share `parent` and `entry` share the row. */
struct pending {
    uint32_t parent, entry;
    node_id node;
};

typedef ARRAY(struct pending) pending_stack;

static int compare_descending(const void *a, const void *b)
{
    return COMPARE(((const struct pending *)b)->entry, ((const struct pending *)a)->entry);
}

static void sort_descending(struct pending *items, size_t count)
{
    if (count > 16) {
        qsort(items, count, sizeof *items, compare_descending);
        return;
    }
    /* Nearly every node has only a few children, and qsort costs more to start than this. */
    for (size_t i = 1; i < count; i++) {
        struct pending item = items[i];
        size_t j = i;
        for (; j > 0 && items[j - 1].entry < item.entry; j--)
            items[j] = items[j - 1];
        items[j] = item;
    }
}

struct builder {
    struct outline *outline;
    const struct profile *profile;
    const uint32_t *entry_of;
    pending_stack stack, children;
};

/* Ends the last row, and those above it that are below `parent`. */
static void close_rows(struct outline *outline, uint32_t parent)
{
    for (uint32_t row = outline->count - 1; row != parent; row = outline->rows[row].parent)
        outline->rows[row].end = outline->count;
}

static inline void open_row(struct outline *outline, uint32_t parent, uint32_t entry)
{
    outline->rows[outline->count++] =
        (struct outline_row){entry, parent, .depth = outline->rows[parent].depth + 1};
}

/* Counts a node in the last row. */
static inline void count_node(const struct builder *builder, node_id node)
{
    struct outline *outline = builder->outline;
    uint32_t row = outline->count - 1;
    tally_add(&outline->rows[row].self, builder->profile->tree.nodes.items[node].self);
    if (outline->baseline)
        tally_add(&outline->baseline[row], profile_baseline(builder->profile, node));
    if (outline->row_of)
        outline->row_of[node] = row;
}

/* Most nodes are an only child, which has no others to be ordered or merged with. Gives those below
 * `node` their rows, and returns the last one, which is yet to be counted. */
static node_id follow_only_children(const struct builder *builder, node_id node)
{
    const struct node *nodes = builder->profile->tree.nodes.items;
    struct outline *outline = builder->outline;
    for (node_id child; (child = nodes[node].first_child) && !nodes[child].next_sibling;
         node = child) {
        count_node(builder, node);
        open_row(outline, outline->count - 1, builder->entry_of[nodes[child].label]);
    }
    return node;
}

/* Counts a node in the last row, and adds its children to those of that row. */
static void take_node(struct builder *builder, node_id node)
{
    const struct node *nodes = builder->profile->tree.nodes.items;
    count_node(builder, node);
    for (node_id child = nodes[node].first_child; child; child = nodes[child].next_sibling)
        ARRAY_PUSH(&builder->children,
                   (struct pending){builder->outline->count - 1,
                                    builder->entry_of[nodes[child].label], child});
}

static void stack_children(struct builder *builder)
{
    pending_stack *children = &builder->children;
    sort_descending(children->items, children->count);
    for (size_t i = 0; i < children->count; i++)
        ARRAY_PUSH(&builder->stack, children->items[i]);
    children->count = 0;
}

static bool next_shares_row(const pending_stack *stack, struct pending pending)
{
    return stack->count && stack->items[stack->count - 1].parent == pending.parent &&
           stack->items[stack->count - 1].entry == pending.entry;
}

static void add_rows(struct builder *builder)
{
    struct outline *outline = builder->outline;
    pending_stack *stack = &builder->stack;
    outline->rows[outline->count++] = (struct outline_row){0};
    take_node(builder, NODE_ROOT);
    for (stack_children(builder); stack->count; stack_children(builder)) {
        struct pending first = stack->items[--stack->count];
        close_rows(outline, first.parent);
        open_row(outline, first.parent, first.entry);
        bool is_alone = !next_shares_row(stack, first);
        take_node(builder, is_alone ? follow_only_children(builder, first.node) : first.node);
        while (next_shares_row(stack, first))
            take_node(builder, stack->items[--stack->count].node);
    }
    close_rows(outline, 0);
    outline->rows[0].end = outline->count;
}

void outline_init(struct outline *outline, const struct profile *profile,
                  const struct catalog *catalog)
{
    size_t most = profile->tree.nodes.count;
    *outline = (struct outline){
        .rows = memory_new(most, sizeof *outline->rows),
        .baseline =
            profile->facts.differential ? memory_zeroed(most, sizeof(struct tally)) : nullptr,
        .row_of = profile->timeline.count ? memory_new(most, sizeof(uint32_t)) : nullptr,
    };
    struct builder builder = {outline, profile, catalog->entry_of};
    add_rows(&builder);
    ARRAY_FREE(&builder.stack);
    ARRAY_FREE(&builder.children);
}

void outline_deinit(struct outline *outline)
{
    free(outline->rows);
    free(outline->baseline);
    free(outline->row_of);
}
