/* The rows below a view: the selection, its figures, and keys, a notice or a prompt. */
#include "render/terminal/explorer.h"

#include "lib/base/text.h"
#include "lib/profile/amount.h"
#include "render/terminal/theme.h"

#define SEPARATOR " · "

/* What is selected, in any view. */
struct selection {
    const struct term *term; /* nullptr if nothing is */
    uint64_t total, before, self, whole;
    uint64_t samples; /* 0 if unknown */
    uint64_t zoom;    /* its weight; 0 outside one */
    bool is_reversed;
};

static struct selection selection_in_flame(const struct flame *flame)
{
    const struct graph *graph = &flame->graph;
    node_id node = flame_box_of(flame, flame->selected)->node;
    return (struct selection){
        .term = glossary_term(flame->glossary, graph_node(graph, node)->label),
        .total = graph->sums.items[node].total.weight,
        .before = graph->changes.count ? graph->changes.items[node].before : 0,
        .self = graph_node(graph, node)->self.weight,
        .whole = graph->sums.items[NODE_ROOT].total.weight,
        .samples = graph->sums.items[node].total.samples,
        .zoom = flame->zoomed && node > flame->zoomed
                    ? graph->sums.items[flame->zoomed].total.weight
                    : 0,
    };
}

static struct selection selection_of(struct explorer *explorer)
{
    if (explorer_flame(explorer)) {
        struct selection selection = selection_in_flame(explorer_flame(explorer));
        selection.is_reversed = explorer->view == VIEW_BOTTOM_UP;
        return selection;
    }
    const struct table *table = explorer_table(explorer);
    term_id function = table ? table_selection(table) : 0;
    if (!function)
        return (struct selection){0};
    const struct figures *figures = &table->figures.items[function];
    return (struct selection){
        .term = glossary_term(table->glossary, function),
        .total = figures->of[MEASURE_TOTAL][SIDE_AFTER],
        .before = figures->of[MEASURE_TOTAL][SIDE_BEFORE],
        .self = figures->of[MEASURE_SELF][SIDE_AFTER],
        .whole = table->whole,
    };
}

static void add_headline(struct buffer *out, const struct profile *unit, struct selection selection)
{
    if (unit->facts.differential)
        table_add_change(out, selection.before, selection.total);
    else
        amount_add_share(out, selection.total, selection.whole);
}

static void add_details(struct buffer *out, const struct profile *unit, struct selection selection)
{
    buffer_add_string(out, SEPARATOR);
    if (unit->facts.differential) {
        amount_add_weight(out, unit, selection.before);
        buffer_add_string(out, " → ");
    }
    amount_add_weight(out, unit, selection.total);
    if (selection.zoom) {
        buffer_add_string(out, SEPARATOR);
        amount_add_share(out, selection.total, selection.zoom);
        buffer_add_string(out, " of zoom");
    }
    if (selection.self && !selection.is_reversed) {
        buffer_add_string(out, SEPARATOR "self ");
        amount_add_share(out, selection.self, selection.whole);
    }
    if (selection.samples && unit->facts.has_samples && unit->facts.unit != UNIT_SAMPLES &&
        !unit->facts.differential) {
        buffer_add_string(out, SEPARATOR);
        amount_add_count(out, selection.samples);
        buffer_add_string(out, unit->facts.spans ? " call" : " sample");
        buffer_add_string(out, selection.samples == 1 ? "" : "s");
    }
}

static void add_matches(struct buffer *out, struct explorer *explorer)
{
    const struct flame *flame = explorer_flame(explorer);
    if (flame) {
        const struct sums *all = flame->graph.sums.items, *zoomed = all + flame->zoomed;
        amount_add_share(out, all->matched, all->total.weight);
        if (flame->zoomed) {
            buffer_add_string(out, ", ");
            amount_add_share(out, zoomed->matched, zoomed->total.weight);
            buffer_add_string(out, " of zoom");
        }
    } else if (explorer->top.nothing_matches) {
        buffer_add_string(out, "no match, so all are shown");
    } else {
        amount_add_count(out, explorer->top.rows.count);
        buffer_add_string(out, explorer->top.rows.count == 1 ? " function" : " functions");
    }
}

/* Returns whether there is a search. */
static bool draw_search(struct explorer *explorer, struct pen pen)
{
    if (!explorer->glossary.search || !(explorer_flame(explorer) || explorer->view == VIEW_TOP))
        return false;
    struct buffer text = {0};
    add_matches(&text, explorer);
    pen_say(pen, MATCHING, " /");
    pen_say(pen_within(pen, pen.canvas->width / 3), MATCHING,
            pattern_text(explorer->glossary.search));
    pen_say(pen, MATCHING, " ");
    pen_say(pen, PLAIN, " ");
    pen_write(pen, STRONG, buffer_slice(&text));
    pen_say(pen, PLAIN, " ");
    buffer_deinit(&text);
    return true;
}

/* With a row of its own the name comes first; otherwise it follows the share. */
static void draw_selection(struct explorer *explorer, struct canvas *canvas, int row, int rows)
{
    struct selection selection = selection_of(explorer);
    if (!selection.term || !(selection.whole || selection.before))
        return;
    struct pen name = canvas_pen(canvas, row), figures = canvas_pen(canvas, row + rows - 1);
    struct buffer text = {0};
    buffer_add_byte(&text, ' ');
    add_headline(&text, &explorer->unit, selection);
    pen_write(figures, STRONG, buffer_slice(&text));
    pen_say(name, PLAIN, " ");
    pen_write_term(name, STRONG, selection.term);

    text.size = 0;
    add_details(&text, &explorer->unit, selection);
    if (rows > 1 || pen_room(figures) >= (int)text_columns(buffer_slice(&text)))
        pen_write(figures, PLAIN, buffer_slice(&text));
    if (pen_room(name) >= (int)selection.term->module.size + 2) {
        pen_say(name, PLAIN, "  ");
        pen_write(name, QUIET, selection.term->module);
    }
    buffer_deinit(&text);
}

/* "KEY meaning|KEY meaning", as many as fit. */
static void draw_keys(struct pen pen, const char *keys)
{
    for (struct slice rest = slice_of(keys); rest.size;) {
        struct slice meaning = slice_split(&rest, '|');
        if (pen_room(pen) < (int)meaning.size + 2)
            return;
        pen_say(pen, PLAIN, " ");
        pen_write(pen, STRONG, slice_take_word(&meaning));
        pen_write(pen, QUIET, meaning);
        pen_say(pen, PLAIN, " ");
    }
}

static void draw_hints(struct explorer *explorer, struct pen pen)
{
    static const char *const by_view[VIEW_COUNT] = {
        [VIEW_FLAME] = "Enter zoom|/ search|c calls|s save",
        [VIEW_TOP] = "Enter find|1 total|2 self|/ filter|c calls",
        [VIEW_BOTTOM_UP] = "Enter zoom|/ search|c calls|s save",
        [VIEW_CALLS] = "Enter follow|Esc back",
        [VIEW_OUTPUT] = "k older|j newer",
    };
    if (explorer->shows_help) {
        draw_keys(pen, "Esc back");
        return;
    }
    const struct flame *flame = explorer_flame(explorer);
    if (draw_search(explorer, pen) && flame)
        draw_keys(pen, "n next|N previous");
    draw_keys(pen, "? help|q quit|Tab view");
    if (flame && flame->zoomed)
        draw_keys(pen, "Esc zoom out");
    draw_keys(pen, by_view[explorer->view]);
    if (explorer->settings.is_live)
        draw_keys(pen, "z freeze|w last 5 s|x zero");
}

static void draw_prompt(const struct explorer *explorer, struct pen pen)
{
    if (explorer->prompt == PROMPT_REPLACE) {
        pen_say(pen, NOTABLE, " It exists. Replace it? (y/n) ");
        return;
    }
    pen_say(pen, STRONG, explorer->prompt == PROMPT_SEARCH ? " /" : " Save as: ");
    pen_write(pen, PLAIN,
              text_fitting_end(buffer_slice(&explorer->typed), (size_t)MAX(pen_room(pen) - 2, 0)));
    pen_say(pen, CHOSEN, " ");
    if (!explorer->typed.size && explorer->prompt == PROMPT_SAVE)
        pen_say(pen, QUIET, " a name such as view.svg, view.txt, view.folded or view.pb.gz");
}

void explorer_draw_footer(struct explorer *explorer, struct canvas *canvas, int rows)
{
    if (rows == 0)
        return;
    struct pen last = canvas_pen(canvas, canvas->height - 1);
    if (explorer->prompt) {
        draw_prompt(explorer, last);
    } else if (explorer->notice.size) {
        struct style style = explorer->notice_is_bad ? BAD : NOTABLE;
        pen_say(last, style, " ");
        pen_write(last, style, buffer_slice(&explorer->notice));
        pen_say(last, style, " ");
    } else if (rows > 1) {
        draw_hints(explorer, last);
    }
    if (!explorer->shows_help && (rows > 1 || last.row->columns == 0))
        draw_selection(explorer, canvas, canvas->height - rows, MAX(rows - 1, 1));
}
