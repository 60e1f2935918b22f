/* Placing a flame graph's boxes. Only the nodes that have one, and their children, are visited. */
#include "render/terminal/flame.h"

#include <math.h>

enum {
    CONTEXT_ROWS = 2 /* kept in sight around the selection, where there is room */
};

struct sibling {
    node_id node;
    const struct flame *flame; /* qsort passes no context */
};

typedef ARRAY(struct sibling) sibling_list;

void flame_init(struct flame *flame, const struct glossary *glossary)
{
    *flame = (struct flame){.glossary = glossary};
    graph_init(&flame->graph);
}

void flame_deinit(struct flame *flame)
{
    graph_deinit(&flame->graph);
    ARRAY_FREE(&flame->boxes);
}

static int compare_siblings(const void *left, const void *right)
{
    const struct flame *flame = ((const struct sibling *)left)->flame;
    node_id a = ((const struct sibling *)left)->node, b = ((const struct sibling *)right)->node;
    const struct graph *graph = &flame->graph;
    int by_width = flame->widest_first ? COMPARE(graph_width(graph, b), graph_width(graph, a)) : 0;
    return by_width
               ?: glossary_compare(flame->glossary, graph_node(graph, a)->label,
                                   graph_node(graph, b)->label);
}

static void place_zoomed_stack(struct flame *flame)
{
    int depth = (int)graph_depth(&flame->graph, flame->zoomed);
    flame->boxes.count = 0;
    ARRAY_EXTEND(&flame->boxes, (size_t)depth + 1);
    for (node_id node = flame->zoomed; depth >= 0; node = graph_node(&flame->graph, node)->parent) {
        flame->boxes.items[depth] = (struct flame_box){node, depth, 0, flame->width};
        depth--;
    }
}

/* Edges are rounded, not widths, so that errors do not add up along a row. */
static void place_children(struct flame *flame, size_t index, double scale, sibling_list *wide)
{
    const struct graph *graph = &flame->graph;
    struct flame_box parent = flame->boxes.items[index];
    double narrow = 0;
    wide->count = 0;
    for (node_id child = graph_node(graph, parent.node)->first_child; child;
         child = graph_node(graph, child)->next_sibling) {
        double width = (double)graph_width(graph, child) * scale;
        if (width >= 1 - 1e-9)
            ARRAY_PUSH(wide, (struct sibling){child, flame});
        else
            narrow += width;
    }
    ARRAY_SORT(wide, compare_siblings);

    double start = parent.start;
    int left = parent.left, limit = parent.left + parent.width;
    for (size_t i = 0; i < wide->count; i++) {
        node_id node = wide->items[i].node;
        double end = start + (double)graph_width(graph, node) * scale;
        int right = MIN((int)lround(end), limit);
        if (right > left)
            ARRAY_PUSH(&flame->boxes, (struct flame_box){node, parent.depth + 1, left, right - left,
                                                         .start = start});
        start = end;
        left = right;
    }
    flame->boxes.items[index].narrow_left = left;
    flame->boxes.items[index].narrow_width = MIN((int)lround(start + narrow), limit) - left;
}

static void scroll_to_selection(struct flame *flame)
{
    int depth = flame_box_of(flame, flame->selected)->depth;
    int rows = flame->boxes.items[flame->boxes.count - 1].depth + 2; /* one for narrow callees */
    int context = MIN(CONTEXT_ROWS, (flame->height - 1) / 2);
    int scroll = MAX(flame->scroll, depth + context + 1 - flame->height);
    flame->scroll = MAX(MIN(MIN(scroll, depth - context), rows - flame->height), 0);
}

void flame_lay_out(struct flame *flame, int width, int height)
{
    if (flame->matches_are_outdated)
        graph_find_matches(&flame->graph, flame->glossary);
    flame->matches_are_outdated = false;
    flame->width = width;
    flame->height = MAX(height, 1);
    place_zoomed_stack(flame);

    uint64_t whole = graph_width(&flame->graph, flame->zoomed);
    sibling_list wide = {0};
    for (size_t i = flame->boxes.count - 1; whole && i < flame->boxes.count; i++)
        place_children(flame, i, width / (double)whole, &wide);
    ARRAY_FREE(&wide);
    scroll_to_selection(flame);
}

/* Boxes come after those of their callers, so one pass follows the stack down. */
const struct flame_box *flame_box_of(const struct flame *flame, node_id node)
{
    uint32_t deepest = graph_depth(&flame->graph, node);
    node_id *stack = memory_new((size_t)deepest + 1, sizeof *stack);
    for (uint32_t depth = deepest + 1; depth-- > 0; node = graph_node(&flame->graph, node)->parent)
        stack[depth] = node;

    const struct flame_box *found = flame->boxes.items;
    for (size_t i = 0; i < flame->boxes.count; i++) {
        const struct flame_box *box = &flame->boxes.items[i];
        if ((uint32_t)box->depth <= deepest && stack[box->depth] == box->node)
            found = box;
    }
    free(stack);
    return found;
}
