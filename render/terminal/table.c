/* Summing, ordering and moving through a table of functions. */
#include "render/terminal/table.h"

void table_deinit(struct table *table)
{
    ARRAY_FREE(&table->figures);
    ARRAY_FREE(&table->rows);
}

/* ---- Counting ---- */

struct counter {
    struct table *table;
    const struct function_table *functions;
    const term_id *terms; /* by frame */
    enum side side;
    sign direction;
};

static term_id term_of(const struct counter *counter, function_id function)
{
    term_id term = counter->terms[counter->functions->functions.items[function].frame];
    return glossary_term(counter->table->glossary, term)->function;
}

static void count(const struct counter *counter, function_id function, enum measure measure,
                  struct tally tally)
{
    counter->table->figures.items[term_of(counter, function)].of[measure][counter->side] +=
        tally.weight * counter->direction;
}

static void count_ranking(const struct counter *counter, function_ranking ranking,
                          enum measure measure)
{
    for (size_t i = 0; i < ranking.count; i++)
        count(counter, ranking.items[i].function, measure, ranking.items[i].tally);
}

static void count_calls(const struct counter *counter)
{
    size_t function_count = counter->functions->functions.count;
    bool *subjects = memory_zeroed(function_count, sizeof *subjects);
    for (function_id id = 1; id < function_count; id++)
        subjects[id] = term_of(counter, id) == counter->table->subject;
    struct function_calls *calls = function_calls_new(counter->functions, subjects);
    for (function_id id = 1; id < function_count; id++) {
        count_ranking(counter, calls[id].callers, MEASURE_CALLS_SUBJECT);
        count_ranking(counter, calls[id].callees, MEASURE_CALLED_BY_SUBJECT);
    }
    function_calls_free(counter->functions, calls);
    free(subjects);
}

static void count_side(struct table *table, struct batch *batch, enum side side, sign direction)
{
    const struct function_table *functions =
        batch_functions(batch, side, table->glossary->labels.lines);
    const term_id *terms = batch_terms(batch, table->glossary);
    ARRAY_EXTEND(&table->figures, table->glossary->terms.count);

    struct counter counter = {table, functions, terms, side, direction};
    for (function_id id = 1; id < functions->functions.count; id++) {
        count(&counter, id, MEASURE_TOTAL, functions->functions.items[id].total);
        count(&counter, id, MEASURE_SELF, functions->functions.items[id].self);
    }
    if (table->shows_calls)
        count_calls(&counter);
}

void table_count(struct table *table, struct batch *batch, sign direction)
{
    table->is_sorted = false;
    table->whole += batch->profile.tree.total.weight * direction;
    table->differential |= batch->profile.facts.differential;
    count_side(table, batch, SIDE_AFTER, direction);
    if (batch->profile.facts.differential)
        count_side(table, batch, SIDE_BEFORE, direction);
}

void table_clear(struct table *table)
{
    table->is_sorted = false;
    table->figures.count = table->whole = 0;
}

/* ---- Ordering ---- */

static int compare_rows(const void *left, const void *right)
{
    const struct table_row *a = left, *b = right;
    return COMPARE(b->rank, a->rank) ?: glossary_compare(a->glossary, a->function, b->function);
}

/* Adds a row for each function that has some of the measure `present`. Without a baseline, the size
 * of a change is the weight itself. */
static void add_rows(struct table *table, enum measure present, enum measure order, bool filtered)
{
    size_t first = table->rows.count;
    for (term_id id = 1; id < table->figures.count; id++) {
        const struct figures *figures = &table->figures.items[id];
        uint64_t before = figures->of[order][SIDE_BEFORE], after = figures->of[order][SIDE_AFTER];
        if ((figures->of[present][SIDE_BEFORE] || figures->of[present][SIDE_AFTER]) &&
            (!filtered || glossary_term(table->glossary, id)->matches))
            ARRAY_PUSH(&table->rows,
                       (struct table_row){id, order, MAX(before, after) - MIN(before, after),
                                          table->glossary});
    }
    if (table->rows.count > first)
        qsort(table->rows.items + first, table->rows.count - first, sizeof *table->rows.items,
              compare_rows);
}

static void list_functions(struct table *table)
{
    bool filtered = table->glossary->search;
    add_rows(table, MEASURE_TOTAL, table->order, filtered);
    table->nothing_matches = filtered && table->rows.count == 0;
    if (table->nothing_matches)
        add_rows(table, MEASURE_TOTAL, table->order, false);
}

static void list_calls(struct table *table)
{
    if (!table->subject)
        return;
    ARRAY_EXTEND(&table->figures, (size_t)table->subject + 1);
    ARRAY_PUSH(&table->rows, (struct table_row){table->subject, MEASURE_TOTAL});
    for (enum measure measure = MEASURE_CALLS_SUBJECT; measure < MEASURE_COUNT; measure++) {
        ARRAY_PUSH(&table->rows, (struct table_row){0, MEASURE_COUNT}); /* a gap */
        ARRAY_PUSH(&table->rows, (struct table_row){0, measure});
        add_rows(table, measure, measure, false);
    }
}

void table_lay_out(struct table *table, int height)
{
    if (!table->is_sorted) {
        table->rows.count = 0;
        (table->shows_calls ? list_calls : list_functions)(table);
        table->is_sorted = true;
    }
    table->cursor = 0;
    for (size_t i = 0; i < table->rows.count && table->selected.function; i++) {
        const struct table_row *row = &table->rows.items[i];
        if (row->function == table->selected.function && row->measure == table->selected.measure)
            table->cursor = (int)i;
    }
    table->height = MAX(height - 1, 1); /* under the titles */
    int scroll = MIN(MAX(table->scroll, table->cursor + 1 - table->height), table->cursor);
    table->scroll = MAX(MIN(scroll, (int)table->rows.count - table->height), 0);
}

/* ---- Moving ---- */

term_id table_selection(const struct table *table)
{
    return table->rows.count ? table->rows.items[table->cursor].function : 0;
}

/* Steps over headings; the first row is never one. */
static void move(struct table *table, int rows)
{
    int last = (int)table->rows.count - 1, target = MAX(MIN(table->cursor + rows, last), 0);
    while (rows > 0 && target < last && !table->rows.items[target].function)
        target++;
    while (!table->rows.items[target].function)
        target--;
    table->selected = table->rows.items[target];
    if (abs(rows) > 1)
        table->scroll += target - table->cursor;
}

bool table_handle(struct table *table, struct event event)
{
    if (table->rows.count == 0)
        return false;
    int rows = rows_for_key(event.key, table->height), clicked = table->scroll + event.row - 1;
    if (rows)
        move(table, rows);
    if (event.key != CLICK || event.row < 1 || (size_t)clicked >= table->rows.count ||
        !table->rows.items[clicked].function)
        return event.key == PRESS_ENTER;
    table->selected = table->rows.items[clicked];
    return clicked == table->cursor;
}
