/* Drawing a table of functions. A narrow screen keeps only the shares that order it. */
#include "render/terminal/table.h"

#include <math.h>

#include "lib/base/text.h"
#include "lib/profile/amount.h"
#include "render/terminal/theme.h"

enum {
    SHARE_COLUMNS = 8,
    BAR_COLUMNS = 10,
    MODULE_COLUMNS = 26,
    /* The narrowest screens that have room for each part: */
    WITH_BOTH_MEASURES = 40,
    WITH_WEIGHTS = 70,
    WITH_BARS = 80,
    WITH_MODULES = 110,
};

struct printer {
    const struct table *table;
    const struct profile *profile;
    enum measure measures[2];
    size_t measure_count;
    int weight_columns; /* 0 to leave weights out */
    struct buffer text;
};

void table_add_change(struct buffer *out, uint64_t before, uint64_t after)
{
    if (before == after || !before || !after) {
        buffer_add_string(out, before == after ? "same" : after ? "new" : "gone");
    } else if (after / 2 >= before) {
        double times = (double)after / (double)before;
        buffer_format(out, "×%.*f", times < 100, times);
    } else {
        buffer_add_byte(out, after > before ? '+' : '-');
        amount_add_share(out, MAX(before, after) - MIN(before, after), before);
    }
}

static void write_cell(struct printer *printer, struct pen pen, struct style style, int columns)
{
    pen_write_right(pen_within(pen, columns), style, buffer_slice(&printer->text));
    printer->text.size = 0;
}

static void draw_figures(struct printer *printer, struct pen pen, struct style style,
                         const uint64_t sides[SIDE_COUNT])
{
    uint64_t before = sides[SIDE_BEFORE], after = sides[SIDE_AFTER];
    if (printer->table->differential)
        table_add_change(&printer->text, before, after);
    else
        amount_add_share(&printer->text, after, printer->table->whole);
    write_cell(printer, pen, style, SHARE_COLUMNS);
    if (!printer->weight_columns)
        return;
    if (printer->table->differential && before != after)
        buffer_add_byte(&printer->text, after > before ? '+' : '-');
    amount_add_weight(&printer->text, printer->profile, MAX(before, after) - MIN(before, after));
    write_cell(printer, pen, style.fill ? style : QUIET, printer->weight_columns);
}

/* It is drawn in eighths of a column, in the colour of the function's boxes. */
static void draw_bar(const struct table *table, const struct table_row *row, struct pen pen,
                     struct style style)
{
    static const char *const ends[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    const uint64_t *sides = table->figures.items[row->function].of[row->measure];
    double change = (double)sides[SIDE_AFTER] - (double)sides[SIDE_BEFORE];
    double whole = table->shows_calls || row->measure == MEASURE_TOTAL
                       ? (double)table->whole
                       : (double)table->rows.items[0].rank;
    if (table->shows_calls && !table->differential)
        whole = (double)table->figures.items[table->subject].of[MEASURE_TOTAL][SIDE_AFTER];
    int eighths = (int)ceil(MIN(fabs(change) / MAX(whole, 1), 1) * BAR_COLUMNS * 8);

    struct style ink = {glossary_term(table->glossary, row->function)->fill, style.fill};
    if (table->differential)
        ink.text = colour_of_change(change < 0 ? -1 : 1);
    pen_fill(pen_within(pen, eighths / 8), ink, "█");
    pen_say(pen, ink, ends[eighths % 8]);
    pen_fill(pen, style, " ");
}

static void draw_name(const struct term *term, struct pen pen, struct style style)
{
    int module_columns =
        pen.canvas->width >= WITH_MODULES && term->module.size ? MODULE_COLUMNS : 0;
    struct pen name_pen = pen_within(pen, pen_room(pen) - module_columns);
    pen_write_term(name_pen, style, term);
    pen_fill(name_pen, style, " ");
    pen_say(pen, style, "  ");
    pen_write(pen, style.fill ? style : QUIET, term->module);
    pen_fill(pen, style, " ");
}

static void draw_row(struct printer *printer, const struct table_row *row, struct pen pen,
                     struct style style)
{
    const struct table *table = printer->table;
    const struct figures *figures = &table->figures.items[row->function];
    for (size_t i = 0; i < printer->measure_count; i++)
        draw_figures(printer, pen, style,
                     figures->of[table->shows_calls ? row->measure : printer->measures[i]]);
    pen_say(pen, style, "  ");
    if (pen.canvas->width >= WITH_BARS)
        draw_bar(table, row, pen_within(pen, BAR_COLUMNS + 1), style);
    draw_name(glossary_term(table->glossary, row->function), pen, style);
}

static void draw_titles(struct printer *printer, struct pen pen)
{
    const struct table *table = printer->table;
    for (size_t i = 0; i < printer->measure_count; i++) {
        enum measure measure = printer->measures[i];
        bool orders = !table->shows_calls && measure == table->order;
        buffer_format(&printer->text, "%s%s", orders ? "▾" : "",
                      measure == MEASURE_SELF ? "Self" : "Total");
        write_cell(printer, pen, STRONG, SHARE_COLUMNS);
        write_cell(printer, pen, STRONG, printer->weight_columns);
    }
    write_cell(printer, pen, STRONG, pen.canvas->width >= WITH_BARS ? BAR_COLUMNS + 3 : 2);
    draw_name(&(struct term){SLICE("Function"), SLICE("Function")}, pen, STRONG);
}

static int widest_weight(struct printer *printer)
{
    amount_add_weight(&printer->text, printer->profile, printer->table->whole);
    int columns = MAX((int)text_columns(buffer_slice(&printer->text)), (int)strlen("99.9 ms"));
    printer->text.size = 0;
    return columns + (printer->profile->facts.scale ? (int)printer->profile->facts.scale + 4 : 3);
}

void table_draw(const struct table *table, const struct profile *profile, struct canvas *canvas,
                struct area area)
{
    struct printer printer = {table, profile, {MEASURE_TOTAL, MEASURE_SELF}, 2};
    if (table->shows_calls || canvas->width < WITH_BOTH_MEASURES) {
        printer.measures[0] = table->shows_calls ? MEASURE_TOTAL : table->order;
        printer.measure_count = 1;
    }
    int weight_columns = widest_weight(&printer);
    if (canvas->width >= MAX(WITH_WEIGHTS, 6 * weight_columns))
        printer.weight_columns = weight_columns;

    int top = area.top;
    if (area.height > 1)
        draw_titles(&printer, canvas_pen(canvas, top++));
    for (int i = table->scroll; top < area.top + area.height && i < (int)table->rows.count; i++) {
        const struct table_row *row = &table->rows.items[i];
        struct pen pen = canvas_pen(canvas, top++);
        if (row->function)
            draw_row(&printer, row, pen, i == table->cursor ? CHOSEN : PLAIN);
        else if (row->measure != MEASURE_COUNT)
            pen_say(pen, STRONG, row->measure == MEASURE_CALLS_SUBJECT ? " Callers" : " Callees");
    }
    buffer_deinit(&printer.text);
}
