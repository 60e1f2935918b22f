/* Drawing a flame graph's boxes. */
#include "render/terminal/flame.h"

#include "lib/base/text.h"
#include "render/label.h"
#include "render/terminal/theme.h"

#define BOX_EDGE "▏"
#define NARROW_BOXES "░"

void pen_write_term(struct pen pen, struct style style, const struct term *term)
{
    /* Control characters are spelt out first, since that makes them wider. */
    struct buffer label = {0}, fitted = {0};
    text_add_printable(&label, term->name);
    size_t name_size = label.size;
    text_add_printable(&label, slice_skip(term->label, term->name.size));

    struct label_forms forms = {0};
    label_forms_set(&forms, buffer_slice(&label), slice_take(buffer_slice(&label), name_size));
    label_add_fitted(&fitted, &forms, (size_t)pen_room(pen));
    pen_write(pen, style, buffer_slice(&fitted));
    label_forms_deinit(&forms);
    buffer_deinit(&label);
    buffer_deinit(&fitted);
}

static const struct term *term_of(const struct flame *flame, const struct flame_box *box)
{
    return glossary_term(flame->glossary, graph_node(&flame->graph, box->node)->label);
}

static colour fill_of(const struct flame *flame, const struct flame_box *box)
{
    const struct graph *graph = &flame->graph;
    if (!graph->changes.count)
        return term_of(flame, box)->fill;
    double before = (double)graph->changes.items[box->node].before;
    double after = (double)graph->sums.items[box->node].total.weight;
    struct noise_levels noise =
        comparison_noise_levels(flame->glossary->comparison, term_of(flame, box)->label);
    return colour_of_change(change_beyond_noise(before, after, noise.total) /
                            MAX(MAX(after, before), 1));
}

static struct style style_of(const struct flame *flame, const struct flame_box *box,
                             const struct flame_box *selected)
{
    const struct term *term = term_of(flame, box);
    if (box == selected) /* without colours, it is the one box that is not inverted */
        return (struct style){CHOSEN.text, CHOSEN.fill, BOLD, UNDERLINED};
    if (term->matches)
        return MATCHING;
    if (term->spelling == term_of(flame, selected)->spelling)
        return NAMESAKE;
    if (box->node < flame->zoomed) /* only its callers have boxes and lower ids */
        return OUTSIDE_ZOOM;
    return (struct style){LABEL_COLOUR, fill_of(flame, box), 0, INVERSE};
}

static struct pen pen_over(struct canvas *canvas, int row, int left, int width)
{
    struct pen pen = canvas_pen(canvas, row);
    pen_fill(pen_within(pen, left - pen.row->columns), PLAIN, " ");
    return pen_within(pen, width);
}

static void draw_box(const struct flame *flame, const struct flame_box *box, struct style style,
                     struct pen pen)
{
    struct style edge = style;
    edge.text = (style.fill >> 1 & 0x7f7f7f) + (style.fill >> 3 & 0x1f1f1f); /* a darker shade */
    pen_say(pen, edge, BOX_EDGE);
    if (box->width > 1)
        pen_write_term(pen, style, term_of(flame, box));
    pen_fill(pen, style, " ");
}

/* Draws the narrow callees of the boxes from `*above` on that lie left of `column`. */
static void draw_narrow(const struct flame_box **above, const struct flame_box *end, int column,
                        struct canvas *canvas, int row)
{
    for (; *above < end && (*above)->narrow_left <= column; ++*above)
        if ((*above)->narrow_width > 0)
            pen_fill(pen_over(canvas, row, (*above)->narrow_left, (*above)->narrow_width), QUIET,
                     NARROW_BOXES);
}

void flame_draw(const struct flame *flame, struct canvas *canvas, struct area area)
{
    const struct flame_box *selected = flame_box_of(flame, flame->selected);
    const struct flame_box *box = flame->boxes.items, *end = box + flame->boxes.count;
    while (box < end && box->depth < flame->scroll - 1)
        box++;
    const struct flame_box *above = box;
    while (box < end && box->depth < flame->scroll)
        box++;

    for (int row = area.top; row < area.top + area.height; row++) {
        const struct flame_box *first = box;
        for (; box < end && box->depth == flame->scroll + row - area.top; box++) {
            draw_narrow(&above, first, box->left, canvas, row);
            draw_box(flame, box, style_of(flame, box, selected),
                     pen_over(canvas, row, box->left, box->width));
        }
        draw_narrow(&above, first, flame->width, canvas, row);
    }
}
