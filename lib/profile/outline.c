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

/* Makes a row from the nodes on top of the stack, and puts their children in their place. */
static void add_row(struct outline *outline, const struct profile *profile,
                    const struct catalog *catalog, pending_stack *stack, pending_stack *children)
{
    const struct node *nodes = profile->tree.nodes.items;
    struct pending first = stack->items[stack->count - 1];
    uint32_t index = outline->count++;
    struct outline_row row = {.entry = first.entry, .parent = first.parent, .end = index + 1};
    row.depth = index ? outline->rows[first.parent].depth + 1 : 0;

    children->count = 0;
    while (stack->count && stack->items[stack->count - 1].parent == first.parent &&
           stack->items[stack->count - 1].entry == first.entry) {
        node_id node = stack->items[--stack->count].node;
        tally_add(&row.self, nodes[node].self);
        if (outline->baseline)
            tally_add(&outline->baseline[index], profile_baseline(profile, node));
        if (outline->row_of)
            outline->row_of[node] = index;
        for (node_id child = nodes[node].first_child; child; child = nodes[child].next_sibling)
            ARRAY_PUSH(children,
                       (struct pending){index, catalog->entry_of[nodes[child].label], child});
    }
    outline->rows[index] = row;
    sort_descending(children->items, children->count);
    for (size_t i = 0; i < children->count; i++)
        ARRAY_PUSH(stack, children->items[i]);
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
    pending_stack stack = {0}, children = {0};
    ARRAY_PUSH(&stack, (struct pending){.node = NODE_ROOT});
    while (stack.count)
        add_row(outline, profile, catalog, &stack, &children);
    ARRAY_FREE(&stack);
    ARRAY_FREE(&children);

    for (uint32_t i = outline->count - 1; i > 0; i--) {
        struct outline_row *parent = &outline->rows[outline->rows[i].parent];
        parent->end = MAX(parent->end, outline->rows[i].end);
    }
}

void outline_deinit(struct outline *outline)
{
    free(outline->rows);
    free(outline->baseline);
    free(outline->row_of);
}

uint64_t *outline_totals(const struct outline *outline, bool of_baseline)
{
    uint64_t *totals = memory_zeroed(outline->count, sizeof *totals);
    for (uint32_t i = outline->count; i-- > 0;) {
        totals[i] += of_baseline ? outline->baseline[i].weight : outline->rows[i].self.weight;
        if (i)
            totals[outline->rows[i].parent] += totals[i];
    }
    return totals;
}
