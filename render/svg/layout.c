/* Laying out flame graphs and flame charts. */
#include "render/svg/layout.h"

struct placer {
    struct layout *layout;
    const struct outline *outline;
    double least; /* a weight */
};

/* Returns false if the box is too narrow. Its start and width are given as weights. */
static bool place(struct placer *placer, struct box box)
{
    if (box.width == 0 || (box.width < placer->least && box.row != 0))
        return false;
    box.start /= placer->layout->whole;
    box.width /= placer->layout->whole;
    ARRAY_PUSH(&placer->layout->boxes, box);
    placer->layout->depth = MAX(placer->layout->depth, placer->outline->rows[box.row].depth + 1);
    return true;
}

static void set_scale(struct placer *placer, const struct scene *scene, double width, double least)
{
    placer->layout->whole = MAX(width, scene_least_total(scene));
    placer->least = least * placer->layout->whole * (1 - 1e-12); /* rounding must not lose a box */
}

/* Returns, for each row and one past the last, the sum over the rows before it. A row's descendants
 * follow it, so its total is the difference of two sums. */
static struct tally *running_tallies(const struct outline *outline)
{
    struct tally *sums = memory_new((size_t)outline->count + 1, sizeof *sums);
    sums[0] = (struct tally){0};
    for (uint32_t row = 0; row < outline->count; row++) {
        sums[row + 1] = sums[row];
        tally_add(&sums[row + 1], outline->rows[row].self);
    }
    return sums;
}

/* The same for how much weight was lost since the baseline. */
static uint64_t *running_losses(const struct outline *outline)
{
    uint64_t *sums = memory_zeroed((size_t)outline->count + 1, sizeof *sums);
    for (uint32_t row = 0; row < outline->count; row++) {
        uint64_t before = outline->baseline[row].weight;
        sums[row + 1] = sums[row] + before - MIN(before, outline->rows[row].self.weight);
    }
    return sums;
}

static void place_graph(struct placer *placer, const struct scene *scene, double least)
{
    const struct outline *outline = placer->outline;
    struct tally *sums = running_tallies(outline);
    uint64_t *losses = outline->baseline ? running_losses(outline) : NULL;
    uint64_t *befores = outline->baseline ? outline_totals(outline, true) : NULL;
    set_scale(placer, scene,
              (double)sums[outline->count].weight + (losses ? (double)losses[outline->count] : 0),
              least);

    /* By depth: where the next box starts. */
    double *starts = memory_zeroed((size_t)outline->count + 1, sizeof *starts);
    for (uint32_t row = 0; row < outline->count;) {
        uint32_t end = outline->rows[row].end, depth = outline->rows[row].depth;
        struct box box = {
            .row = row,
            .start = starts[depth],
            .total = {sums[end].weight - sums[row].weight, sums[end].samples - sums[row].samples},
            .total_before = befores ? befores[row] : 0,
        };
        box.width = (double)box.total.weight + (losses ? (double)(losses[end] - losses[row]) : 0);
        starts[depth + 1] = box.start;
        starts[depth] += box.width;
        row = place(placer, box) ? row + 1 : end;
    }
    free(starts);
    free(befores);
    free(losses);
    free(sums);
}

/* A box of a flame chart, whose stack is still running. */
struct running {
    uint32_t row;
    uint64_t since;
};

typedef ARRAY(struct running) running_stack;

/* Ends the running boxes that `row` is not inside, at `now`. */
static void end_boxes(struct placer *placer, running_stack *stack, uint32_t row, uint64_t now)
{
    while (stack->count) {
        struct running top = stack->items[stack->count - 1];
        if (top.row <= row && row < placer->outline->rows[top.row].end)
            return;
        uint64_t weight = now - top.since;
        place(placer, (struct box){top.row, (double)top.since, (double)weight, {weight, 0}, 0});
        stack->count--;
    }
}

static void place_chart(struct placer *placer, const struct scene *scene, double least)
{
    const struct profile *profile = scene->profile;
    const struct outline_row *rows = placer->outline->rows;
    set_scale(placer, scene, (double)profile->tree.total.weight, least);

    running_stack stack = {0};
    uint64_t now = 0;
    for (size_t i = 0; i < profile->timeline.count; i++) {
        uint32_t row = placer->outline->row_of[profile->timeline.items[i].node];
        end_boxes(placer, &stack, row, now);
        size_t kept = stack.count;
        ARRAY_EXTEND(&stack, (size_t)rows[row].depth + 1);
        for (size_t depth = stack.count; depth-- > kept; row = rows[row].parent)
            stack.items[depth] = (struct running){row, now};
        now += profile->timeline.items[i].weight;
    }
    end_boxes(placer, &stack, UINT32_MAX, now);
    ARRAY_FREE(&stack);
}

void layout_init(struct layout *layout, const struct scene *scene, double least)
{
    *layout = (struct layout){0};
    struct placer placer = {.layout = layout, .outline = &scene->outline};
    (scene->options.flame_chart ? place_chart : place_graph)(&placer, scene, least);
}

void layout_deinit(struct layout *layout)
{
    ARRAY_FREE(&layout->boxes);
}
