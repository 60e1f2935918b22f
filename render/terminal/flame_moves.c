/* Moving about in a flame graph. */
#include "render/terminal/flame.h"

enum {
    READABLE_COLUMNS = 8, /* a match that needs a zoom gets at least this many */
};

static const struct flame_box *end_of_boxes(const struct flame *flame)
{
    return flame->boxes.items + flame->boxes.count;
}

static bool is_under(const struct flame_box *box, const struct flame_box *above)
{
    return box->left >= above->left && box->left < above->left + above->width;
}

static void move_sideways(struct flame *flame, const struct flame_box *from, int step)
{
    ptrdiff_t index = from - flame->boxes.items + step;
    if (index >= 0 && (size_t)index < flame->boxes.count && from[step].depth == from->depth)
        flame->selected = from[step].node;
}

/* Follows the widest callees. */
static void move_down(struct flame *flame, const struct flame_box *from, int rows)
{
    const struct graph *graph = &flame->graph;
    const struct flame_box *box = from + 1;
    for (; rows > 0; rows--) {
        const struct flame_box *widest = nullptr;
        for (; box < end_of_boxes(flame) && box->depth <= from->depth + 1; box++)
            if (box->depth > from->depth && is_under(box, from) &&
                (!widest || graph_width(graph, box->node) > graph_width(graph, widest->node)))
                widest = box;
        if (!widest)
            break;
        from = widest;
    }
    flame->selected = from->node;
}

static void move_up(struct flame *flame, const struct flame_box *from, int rows)
{
    for (flame->selected = from->node; rows > 0; rows--)
        flame->selected = graph_node(&flame->graph, flame->selected)->parent;
}

/* Scrolls by as many rows as the selection moves. */
static void scroll_by(struct flame *flame, const struct flame_box *from, int rows)
{
    flame->scroll += rows;
    (rows > 0 ? move_down : move_up)(flame, from, abs(rows));
}

static void zoom_to(struct flame *flame, const struct flame_box *box)
{
    flame->zoomed = flame->selected = box->node;
    flame->scroll = box->depth; /* as far as the layout allows */
}

static void click(struct flame *flame, const struct flame_box *selected, struct event event)
{
    for (const struct flame_box *box = flame->boxes.items; box < end_of_boxes(flame); box++) {
        if (box->depth != flame->scroll + event.row ||
            !is_under(&(struct flame_box){.left = event.column}, box))
            continue;
        if (box == selected)
            zoom_to(flame, box);
        flame->selected = box->node;
    }
}

void flame_handle(struct flame *flame, struct event event)
{
    const struct flame_box *box = flame_box_of(flame, flame->selected);
    switch (event.key) {
    case PRESS_LEFT:
    case PRESS_RIGHT:
        move_sideways(flame, box, event.key == PRESS_LEFT ? -1 : 1);
        break;
    case PRESS_UP:
        move_up(flame, box, 1);
        break;
    case PRESS_DOWN:
        move_down(flame, box, 1);
        break;
    case PRESS_PAGE_UP:
    case PRESS_PAGE_DOWN:
    case WHEEL_UP:
    case WHEEL_DOWN:
        scroll_by(flame, box, rows_for_key(event.key, flame->height));
        break;
    case PRESS_HOME:
        flame->selected = NODE_ROOT;
        break;
    case PRESS_END:
        flame->selected = end_of_boxes(flame)[-1].node;
        break;
    case PRESS_ENTER:
        zoom_to(flame, box);
        break;
    case PRESS_BACKSPACE:
        flame->zoomed = graph_node(&flame->graph, flame->zoomed)->parent;
        break;
    case PRESS_ESCAPE:
    case RIGHT_CLICK:
        flame->zoomed = NODE_ROOT;
        break;
    case CLICK:
        click(flame, box, event);
        break;
    default:
        break;
    }
}

/* ---- From match to match ---- */

static bool is_match(const struct flame *flame, node_id node)
{
    return glossary_term(flame->glossary, graph_node(&flame->graph, node)->label)->matches &&
           graph_width(&flame->graph, node);
}

/* The wider first; of a caller and a callee that are as wide, the caller. */
static bool comes_before(const struct graph *graph, node_id a, node_id b, bool backwards)
{
    int order = COMPARE(graph_width(graph, b), graph_width(graph, a)) ?: COMPARE(a, b);
    return backwards ? order > 0 : order < 0;
}

/* Keeps the zoom if the selection can be seen in it. Otherwise takes the widest that will do. */
static void reveal_selection(struct flame *flame)
{
    const struct graph *graph = &flame->graph;
    double reach = (double)graph_width(graph, flame->selected) * flame->width;
    if (graph_holds(graph, flame->selected, flame->zoomed) ||
        (graph_holds(graph, flame->zoomed, flame->selected) &&
         reach >= (double)graph_width(graph, flame->zoomed)))
        return;
    if (reach >= (double)graph_width(graph, NODE_ROOT)) {
        flame->zoomed = NODE_ROOT;
        return;
    }
    node_id zoomed = flame->selected;
    while (reach >=
           (double)graph_width(graph, graph_node(graph, zoomed)->parent) * READABLE_COLUMNS)
        zoomed = graph_node(graph, zoomed)->parent;
    flame->zoomed = zoomed;
}

bool flame_find_match(struct flame *flame, bool backwards)
{
    const struct graph *graph = &flame->graph;
    bool at_match = is_match(flame, flame->selected);
    node_id first = NODE_ROOT, next = NODE_ROOT;
    for (node_id node = 1; node < graph->tree.nodes.count; node++) {
        if (!is_match(flame, node))
            continue;
        if (!first || comes_before(graph, node, first, backwards))
            first = node;
        if (at_match && comes_before(graph, flame->selected, node, backwards) &&
            (!next || comes_before(graph, node, next, backwards)))
            next = node;
    }
    if (!first)
        return false;
    flame->selected = next ?: first;
    reveal_selection(flame);
    return true;
}
