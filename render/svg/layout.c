/* Laying out flame graphs and flame charts. Both are a sweep from left to right, which opens a box
 * when it enters a frame and knows the box's width when it leaves. */
#include "render/svg/layout.h"

/* All that lies to the left of a point. */
struct position {
    struct tally after;
    uint64_t before;
    uint64_t lost; /* by the stacks that shrank; it is drawn as well */
};

struct open_box {
    uint32_t row;
    struct position start;
};

struct sweep {
    struct layout *layout;
    const struct outline *outline;
    bool adds_self; /* leaving a row passes the stacks that end in it */
    bool reversed;  /* the running function is next to the root */
    double least;   /* a weight */
    struct position now;
    ARRAY(struct open_box) open; /* by depth */
};

static uint64_t loss_of(const struct outline *outline, uint32_t row)
{
    uint64_t before = outline->baseline[row].weight;
    return before - MIN(before, outline->rows[row].self.weight);
}

static void pass_self(struct sweep *sweep, uint32_t row)
{
    const struct outline *outline = sweep->outline;
    tally_add(&sweep->now.after, outline->rows[row].self);
    if (outline->baseline) {
        sweep->now.before += outline->baseline[row].weight;
        sweep->now.lost += loss_of(outline, row);
    }
}

static void set_self(const struct sweep *sweep, struct box *box)
{
    const struct outline_row *row = &sweep->outline->rows[box->row];
    if (!sweep->reversed) {
        box->self = row->self.weight;
        box->self_before = sweep->outline->baseline[box->row].weight;
    } else if (row->depth == 1) {
        box->self = box->total.weight;
        box->self_before = box->total_before;
    }
}

static void close_box(struct sweep *sweep)
{
    const struct open_box *open = &sweep->open.items[--sweep->open.count];
    if (sweep->adds_self)
        pass_self(sweep, open->row);
    const struct position *start = &open->start, *now = &sweep->now;
    uint64_t weight = now->after.weight - start->after.weight;
    double width = (double)weight + (double)(now->lost - start->lost);
    if (width == 0 || (width < sweep->least && open->row != 0))
        return;

    struct layout *layout = sweep->layout;
    struct box box = {
        .row = open->row,
        .start = ((double)start->after.weight + (double)start->lost) / layout->whole,
        .width = width / layout->whole,
        .total = {weight, now->after.samples - start->after.samples},
        .total_before = now->before - start->before,
    };
    if (sweep->outline->baseline)
        set_self(sweep, &box);
    ARRAY_PUSH(&layout->boxes, box);
    layout->depth = MAX(layout->depth, (uint32_t)sweep->open.count + 1);
}

static void sweep_graph(struct sweep *sweep)
{
    for (uint32_t row = 0; row < sweep->outline->count; row++) {
        while (sweep->open.count > sweep->outline->rows[row].depth)
            close_box(sweep);
        ARRAY_PUSH(&sweep->open, (struct open_box){row, sweep->now});
    }
}

static bool is_inside_top_box(const struct sweep *sweep, uint32_t row)
{
    uint32_t top = sweep->open.items[sweep->open.count - 1].row;
    return top <= row && row < sweep->outline->rows[top].end;
}

static void sweep_chart(struct sweep *sweep, const struct profile *profile)
{
    const struct outline_row *rows = sweep->outline->rows;
    for (size_t i = 0; i < profile->timeline.count; i++) {
        uint32_t row = sweep->outline->row_of[profile->timeline.items[i].node];
        while (sweep->open.count && !is_inside_top_box(sweep, row))
            close_box(sweep);
        size_t kept = sweep->open.count;
        ARRAY_EXTEND(&sweep->open, (size_t)rows[row].depth + 1);
        for (size_t depth = sweep->open.count; depth-- > kept; row = rows[row].parent)
            sweep->open.items[depth] = (struct open_box){row, sweep->now};
        sweep->now.after.weight += profile->timeline.items[i].weight;
    }
}

void layout_init(struct layout *layout, const struct scene *scene, double least)
{
    const struct outline *outline = &scene->outline;
    uint64_t lost = 0;
    for (uint32_t row = 0; outline->baseline && row < outline->count; row++)
        lost += loss_of(outline, row);
    double width = (double)scene->profile->tree.total.weight + (double)lost;
    *layout = (struct layout){.whole = MAX(width, scene_least_total(scene))};

    struct sweep sweep = {
        .layout = layout,
        .outline = outline,
        .adds_self = !scene->options.flame_chart,
        .reversed = scene->profile->facts.reversed,
        .least = least * layout->whole * (1 - 1e-12), /* rounding must not lose a box */
    };
    if (scene->options.flame_chart)
        sweep_chart(&sweep, scene->profile);
    else
        sweep_graph(&sweep);
    while (sweep.open.count)
        close_box(&sweep);
    ARRAY_FREE(&sweep.open);
}

void layout_deinit(struct layout *layout)
{
    ARRAY_FREE(&layout->boxes);
}
