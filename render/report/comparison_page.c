/* A comparison, for people. */
#include <math.h>

#include "render/report/report.h"

enum {
    UNCHANGED_ROWS = 5 /* shown even when the changes fill a table */
};

/* A function that has not changed is worth a row only if it has this much of the total. */
constexpr double LEAST_SHARE = 0.01;

/* Shares differ by percentage points. */
#define POINTS " pt"

/* Of one function, either its self or its total. */
struct row {
    struct slice label;
    struct change change;
    enum verdict verdict;
};

static void add_weight(struct page *page, double weight)
{
    page_weight(page, weight < 0x1p64 ? (uint64_t)round(weight) : UINT64_MAX);
}

/* A weight or, when normalising, a share, which is followed by `percent`. */
static void add_figure(const struct comparison *comparison, struct page *page, double figure,
                       const char *percent)
{
    if (comparison->settings.normalize)
        page_say(page, "%.2f%s",
                 figure ? 100 * figure / comparison_whole(comparison, SIDE_AFTER) : 0, percent);
    else if (figure == 0)
        page_say(page, "0");
    else
        add_weight(page, figure);
}

static void add_difference(const struct comparison *comparison, struct page *page,
                           struct change change)
{
    bool same = change_verdict(change) == VERDICT_SAME;
    page_say(page, "%s", same ? "" : change.after > change.before ? "+" : "-");
    add_figure(comparison, page, same ? 0 : change_size(change), POINTS);
}

static void add_percentage(struct page *page, struct change change)
{
    if (change_verdict(change) == VERDICT_SAME)
        page_say(page, "0%%");
    else if (change.before > 0)
        page_say(page, "%+.1f%%", 100 * (change.after / change.before - 1));
}

static void add_noise(const struct comparison *comparison, struct page *page, struct change change)
{
    page_say(page, "±");
    if (change.before > 0)
        page_say(page, "%.1f%%", 100 * change.noise / change.before);
    else
        add_figure(comparison, page, change.noise, POINTS);
}

/* "+410 ms (+20.5%, noise ±1.2%)" */
static void add_change(const struct comparison *comparison, struct page *page, struct change change)
{
    add_difference(comparison, page, change);
    page_say(page, " (%s", change.before == 0 && change.after > 0 ? "new" : "");
    add_percentage(page, change);
    if (comparison->noise != NOISE_UNKNOWN) {
        page_say(page, ", noise ");
        add_noise(comparison, page, change);
    }
    page_say(page, ")");
}

void gate_to_page(const struct comparison *comparison, struct page *page)
{
    struct change total = comparison->total;
    double limit = comparison->settings.limit;
    if (!comparison_fails(comparison)) {
        if (total.after > total.before * (1 + limit) && !change_is_real(total))
            page_say(page,
                     "passed: the growth is over the limit of %g%% but within the noise; "
                     "more or longer runs would settle it",
                     100 * limit);
        else
            page_say(page, "passed: the total is within the limit of +%g%%", 100 * limit);
        return;
    }
    page_say(page, "failed: the total changed by ");
    add_change(comparison, page, total);
    page_say(page, ", over the limit of %g%%", 100 * limit);

    const struct function_change *culprits[MOST_CULPRITS];
    size_t count = comparison_culprits(comparison, culprits);
    for (size_t i = 0; i < count; i++) {
        page_say(page, "%s", i ? ", " : "; most of all in ");
        page_short_name(page, culprits[i]->label, NAME_COLUMNS);
        page_say(page, " (");
        add_difference(comparison, page, culprits[i]->self);
        page_say(page, ")");
    }
}

static void describe_side(const struct comparison *comparison, struct page *page, enum side which)
{
    const struct comparison_side *side = &comparison->sides[which];
    const struct facts *facts = &comparison->profile.facts;
    double mean = which == SIDE_BEFORE ? comparison->total.before : comparison->total.after;
    page_fact(page, which == SIDE_BEFORE ? "Before" : "After");
    if (comparison->settings.names[which]) {
        page_name(page, slice_of(comparison->settings.names[which]));
        page_say(page, ": ");
    }
    add_figure(comparison, page, mean, "%");
    if (comparison->settings.normalize || side->whole > mean + 0.5) {
        page_say(page, "%s", comparison->settings.normalize ? " of " : " left by filters, of ");
        add_weight(page, side->whole);
    }
    if (side->runs > 1)
        page_say(page, ", the mean of %u runs", side->runs);
    if (facts->has_samples && facts->unit != UNIT_SAMPLES) {
        page_say(page, ", from ");
        page_count(page, side->samples, "sample");
    }
    page_end_line(page);
}

static void describe_totals(const struct comparison *comparison, struct page *page)
{
    static const char *const noise_models[] = {
        [NOISE_UNKNOWN] = "unknown, with one run a side and no sample counts; every difference "
                          "counts as a change",
        [NOISE_SAMPLING] = "from sample counts only; run-to-run noise is unknown with one run a "
                           "side, and is often larger",
        [NOISE_BETWEEN_RUNS] = "estimated between runs",
    };
    describe_side(comparison, page, SIDE_BEFORE);
    describe_side(comparison, page, SIDE_AFTER);
    add_change(comparison, page_fact(page, "Change"), comparison->total);
    if (change_verdict(comparison->total) == VERDICT_NOISE)
        page_say(page, ": within the noise");
    page_end_line(page);
    page_say(page_fact(page, "Noise"), "%s", noise_models[comparison->noise]);
    page_end_line(page);
    if (comparison->settings.has_limit) {
        gate_to_page(comparison, page_fact(page, "Gate"));
        page_end_line(page);
    }
    for (size_t i = 0; i < comparison->profile.notes.count; i++) {
        const struct profile_note *note = &comparison->profile.notes.items[i];
        if (!note->verbose) {
            page_say(page_fact(page, "Note"), "%s", note->text);
            page_end_line(page);
        }
    }
}

static double both_sides(struct change change)
{
    return change.before + change.after;
}

/* Changes by their size, then the rest by theirs. */
static int compare_rows(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    bool changed = change_is_real(a->change);
    if (changed != change_is_real(b->change))
        return changed ? -1 : 1;
    double (*measure)(struct change) = changed ? change_size : both_sides;
    return COMPARE(measure(b->change), measure(a->change)) ?: slice_compare(a->label, b->label);
}

static void add_row(const struct comparison *comparison, struct page *page, const struct row *row)
{
    add_figure(comparison, page_cell(page), row->change.before, "%");
    add_figure(comparison, page_cell(page), row->change.after, "%");
    add_difference(comparison, page_cell(page), row->change);
    add_percentage(page_cell(page), row->change);
    add_noise(comparison, page_cell(page), row->change);
    page_say(page_cell(page), "%s", verdict_names[row->verdict]);
    page_short_name(page_cell(page), row->label, NAME_COLUMNS);
}

static void list_changes(const struct comparison *comparison, struct page *page, bool of_self,
                         size_t most_rows)
{
    ARRAY(struct row) rows = {0};
    size_t changed = 0;
    for (size_t i = 0; i < comparison->functions.count; i++) {
        const struct function_change *function = &comparison->functions.items[i];
        struct row row = {function->label, of_self ? function->self : function->total,
                          of_self ? function_self_verdict(function)
                                  : change_verdict(function->total)};
        if (both_sides(row.change) > 0)
            ARRAY_PUSH(&rows, row);
        changed += change_is_real(row.change);
    }
    ARRAY_SORT(&rows, compare_rows);
    size_t shown = MIN(changed, most_rows);
    size_t unchanged =
        MIN(rows.count - changed, MAX(most_rows - shown, MIN(most_rows, UNCHANGED_ROWS)));

    page_say(page_heading(page), "Functions by %s: ", of_self ? "self" : "total");
    page_count(page, changed, nullptr);
    page_say(page, " of ");
    page_count(page, rows.count, nullptr);
    page_say(page, " changed");
    if (shown < changed)
        page_say(page, ", the largest %zu shown", shown);
    page_end_line(page);

    const struct page_column columns[] = {
        {"Before"},
        {"After"},
        {"Change"},
        {"%"},
        {comparison->noise == NOISE_UNKNOWN ? nullptr : "Noise"},
        {"Verdict", true},
        {"Function", true},
    };
    page_open_table(page, columns, COUNT_OF(columns));
    for (size_t i = 0; i < rows.count && i < changed + unchanged; i++) {
        bool is_large =
            both_sides(rows.items[i].change) >= LEAST_SHARE * both_sides(comparison->total);
        if (i == 0 || i < shown || (i >= changed && is_large))
            add_row(comparison, page, &rows.items[i]);
    }
    page_close_table(page);
    ARRAY_FREE(&rows);
}

void comparison_to_page(const struct comparison *comparison, const struct report_options *options,
                        struct page *page)
{
    struct slice command = profile_fact(&comparison->profile, FACT_COMMAND);
    page_say(page_heading(page), "Comparison%s", command.size ? " of " : "");
    page_name(page, command);
    page_say(page, "%s", comparison->settings.normalize ? ", in shares of each side" : "");
    page_end_line(page);
    describe_totals(comparison, page);
    list_changes(comparison, page, true, report_rows(options));
    list_changes(comparison, page, false, report_rows(options));
}
