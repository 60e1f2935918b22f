/* One profile, for people. */
#include "lib/profile/pattern.h"
#include "render/report/report.h"

enum {
    CALLER_COLUMNS = 40, /* for each name on the line of a hot stack */
    CALLERS_SHOWN = 3,
    MODULE_COLUMNS = 24,
};

static const char *const truncation_causes[QUALITY_COUNT] = {
    [QUALITY_CUT_STACK_COPY] = "deeper than the copy of the stack",
    [QUALITY_CUT_NO_RULE] = "at code without unwind rules",
    [QUALITY_CUT_NO_MODULE] = "at code in no readable file",
    [QUALITY_CUT_CHAIN_LIMIT] = "at the limit on frames",
    [QUALITY_CUT_NO_STACK] = "without a user stack",
};

static bool counts_samples_apart(const struct facts *facts)
{
    return facts->has_samples && !facts->spans && facts->unit != UNIT_SAMPLES;
}

static void describe_recording(const struct profile *profile, struct page *page)
{
    const struct facts *facts = &profile->facts;
    if (facts->text[FACT_EVENT] || facts->text[FACT_RECORDER]) {
        page_name(page_fact(page, "Measured"), profile_fact(profile, FACT_EVENT));
        if (facts->frequency)
            page_say(page, "%sat %u Hz", facts->text[FACT_EVENT] ? " " : "", facts->frequency);
        if (facts->text[FACT_RECORDER]) {
            page_say(page, "%sby ", facts->text[FACT_EVENT] || facts->frequency ? ", " : "");
            page_name(page, profile_fact(profile, FACT_RECORDER));
        }
        page_end_line(page);
    }
    if (facts->duration) {
        page_time(page_fact(page, "Duration"), facts->duration);
        page_end_line(page);
    }
}

static void describe_weight(const struct profile *profile, struct page *page)
{
    const uint64_t *quality = profile->facts.quality;
    struct tally total = profile->tree.total;
    page_weight(page_fact(page, "Total"), total.weight);
    if (counts_samples_apart(&profile->facts)) {
        page_say(page, " in ");
        page_count(page, total.samples, "sample");
    }
    if (quality[QUALITY_OFF_CPU]) {
        page_say(page, "; ");
        page_share(page, quality[QUALITY_OFF_CPU], total.weight);
        page_say(page, " off CPU");
    }
    page_end_line(page);
    if (quality[QUALITY_FILTERED]) {
        uint64_t whole = total.weight + quality[QUALITY_FILTERED];
        page_say(page_fact(page, "Filtered"), "this is ");
        page_share(page, total.weight, whole);
        page_say(page, " of ");
        page_weight(page, whole);
        page_end_line(page);
    }
    if (quality[QUALITY_CPU_TIME]) {
        uint64_t used = quality[QUALITY_CPU_TIME], sampled = profile_sampled_time(profile);
        page_time(page_fact(page, "CPU time"), used);
        page_say(page, " by the system's count");
        if (sampled) {
            page_say(page, ", ");
            page_share(page, MIN(sampled, used), used);
            page_say(page, " of it sampled");
        }
        page_end_line(page);
    }
}

/* `all` is 0 if filters have made it unknown. */
static void describe_samples(struct page *page, const char *label, uint64_t count, uint64_t all)
{
    page_count(page_fact(page, label), count, "sample");
    if (all == 0) {
        page_say(page, " in the whole recording");
        return;
    }
    page_say(page, " (");
    page_share(page, count, MAX(count, all));
    page_say(page, ")");
}

/* These counts are of the whole recording, whatever filters have removed since. */
static void describe_quality(const struct profile *profile, struct page *page)
{
    const uint64_t *quality = profile->facts.quality;
    uint64_t samples = quality[QUALITY_FILTERED] ? 0 : profile->tree.total.samples;
    uint64_t truncated = facts_truncated(&profile->facts);
    if (quality[QUALITY_LOST]) {
        describe_samples(page, "Lost", quality[QUALITY_LOST],
                         samples ? samples + quality[QUALITY_LOST] : 0);
        page_end_line(page);
    }
    if (truncated || quality[QUALITY_CHECKED]) {
        describe_samples(page, "Truncated", truncated, samples);
        for (enum quality cause = 0; cause < QUALITY_COUNT; cause++) {
            if (truncation_causes[cause] && quality[cause]) {
                page_say(page, "; ");
                page_count(page, quality[cause], nullptr);
                page_say(page, " %s", truncation_causes[cause]);
            }
        }
        page_end_line(page);
    }
    if (quality[QUALITY_UNNAMED]) {
        describe_samples(page, "Unnamed", quality[QUALITY_UNNAMED], samples);
        page_end_line(page);
    }
    if (profile->facts.text[FACT_PARTIAL]) {
        page_say(page_fact(page, "Partial"), "%s", profile_fact(profile, FACT_PARTIAL).data);
        page_end_line(page);
    }
}

static void start_section(struct page *page, const char *title, size_t shown, size_t all)
{
    page_say(page_heading(page), "%s", title);
    if (shown < all) {
        page_say(page, " (%zu of ", shown);
        page_count(page, all, nullptr);
        page_say(page, ")");
    }
    page_end_line(page);
}

static void add_weight_cells(struct page *page, uint64_t weight, uint64_t whole)
{
    page_weight(page_cell(page), weight);
    page_share(page_cell(page), weight, whole);
}

static void add_function_cells(const struct summary *summary, struct page *page, function_id id)
{
    page_short_name(page_cell(page), slice_base_name(summary_module(summary, id)), MODULE_COLUMNS);
    page_short_name(page_cell(page), summary->table.functions.items[id].label, NAME_COLUMNS);
}

static const char *module_title(const struct summary *summary, function_ranking ranking,
                                size_t rows)
{
    for (size_t i = 0; i < rows; i++)
        if (summary_module(summary, ranking.items[i].function).size)
            return "Module";
    return nullptr;
}

static void list_functions(const struct summary *summary, struct page *page, const char *title,
                           function_ranking ranking)
{
    size_t rows = MIN(ranking.count, report_rows(summary->options));
    if (rows == 0)
        return;
    const struct page_column columns[] = {
        {"Self"},
        {"%"},
        {"Total"},
        {"%"},
        {summary_counts_calls(summary) ? "Calls" : nullptr},
        {module_title(summary, ranking, rows), true},
        {"Function", true},
    };
    start_section(page, title, rows, ranking.count);
    page_open_table(page, columns, COUNT_OF(columns));
    for (size_t i = 0; i < rows; i++) {
        function_id id = ranking.items[i].function;
        const struct function *function = &summary->table.functions.items[id];
        add_weight_cells(page, function->self.weight, summary->profile->tree.total.weight);
        add_weight_cells(page, function->total.weight, summary->profile->tree.total.weight);
        page_count(page_cell(page), function->self.samples, nullptr);
        add_function_cells(summary, page, id);
    }
    page_close_table(page);
}

static void list_threads(const struct summary *summary, struct page *page)
{
    static const struct page_column columns[] = {{"Total"}, {"%"}, {"Thread", true}};
    const struct stack_list *list = &summary->merged;
    size_t rows = MIN(list->threads.count, report_rows(summary->options));
    if (list->threads.count < 2)
        return;
    start_section(page, "Threads", rows, list->threads.count);
    page_open_table(page, columns, COUNT_OF(columns));
    for (const struct listed_thread *thread = list->threads.items; rows--; thread++) {
        add_weight_cells(page, thread->tally.weight, summary->profile->tree.total.weight);
        page_name(page_cell(page),
                  thread->row ? stack_list_entry(list, thread->row)->label : SLICE("[none]"));
    }
    page_close_table(page);
}

static void add_path(const struct stack_list *list, struct page *page, uint32_t row)
{
    if (row == 0)
        page_say(page, "no frames");
    for (unsigned shown = 0; row; row = list->outline.rows[row].parent, shown++) {
        page_say(page, "%s", shown ? " ← " : "");
        if (shown > CALLERS_SHOWN && list->outline.rows[row].depth > 1) {
            page_say(page, "%u more", list->outline.rows[row].depth);
            return;
        }
        page_short_name(page, stack_list_entry(list, row)->label, CALLER_COLUMNS);
    }
}

static void list_hottest(const struct summary *summary, struct page *page)
{
    static const struct page_column columns[] = {{"Self"}, {"%"}, {"Function ← callers", true}};
    const struct stack_list *list = &summary->merged;
    size_t rows = MIN(list->stacks.count, report_rows(summary->options));
    if (rows == 0)
        return;
    start_section(page, "Hottest paths", rows, list->stacks.count);
    page_open_table(page, columns, COUNT_OF(columns));
    for (size_t i = 0; i < rows; i++) {
        add_weight_cells(page, list->stacks.items[i].tally.weight,
                         summary->profile->tree.total.weight);
        add_path(list, page_cell(page), list->stacks.items[i].row);
    }
    page_close_table(page);
}

static void add_neighbour_rows(const struct summary *summary, struct page *page, const char *role,
                               function_ranking ranking, uint64_t whole)
{
    size_t rows = MIN(ranking.count, report_rows(summary->options));
    for (size_t i = 0; i < rows; i++) {
        page_say(page_cell(page), "%s", i ? "" : role);
        add_weight_cells(page, ranking.items[i].tally.weight, whole);
        add_function_cells(summary, page, ranking.items[i].function);
    }
    if (rows < ranking.count) {
        for (int blanks = 4; blanks > 0; blanks--)
            page_cell(page);
        page_say(page_cell(page), "and %zu more", ranking.count - rows);
    }
}

static void list_calls(const struct summary *summary, struct page *page, function_id id)
{
    const struct function *function = &summary->table.functions.items[id];
    const struct page_column columns[] = {
        {"", true},         {"Total"},
        {"% of it"},        {summary_module(summary, id).size ? "Module" : nullptr, true},
        {"Function", true},
    };
    page_name(page_heading(page), function->label);
    page_say(page, ": ");
    page_weight(page, function->total.weight);
    page_say(page, ", ");
    page_share(page, function->total.weight, summary->profile->tree.total.weight);
    page_say(page, " of the profile");
    page_end_line(page);

    uint64_t whole = function->total.weight;
    page_open_table(page, columns, COUNT_OF(columns));
    add_neighbour_rows(summary, page, "Called by", summary->calls[id].callers, whole);
    page_say(page_cell(page), "In itself");
    add_weight_cells(page, function->self.weight, whole);
    add_function_cells(summary, page, id);
    add_neighbour_rows(summary, page, "Calls", summary->calls[id].callees, whole);
    page_close_table(page);
}

static void list_matches(const struct summary *summary, struct page *page)
{
    size_t shown = MIN(summary->matches.count, report_rows(summary->options));
    for (size_t i = 0; i < shown; i++)
        list_calls(summary, page, summary->matches.items[i].function);
    if (shown && shown == summary->matches.count)
        return;
    if (shown)
        page_say(page_paragraph(page), "--top shows %zu more that match ",
                 summary->matches.count - shown);
    else
        page_say(page_paragraph(page), "No function matches ");
    page_name(page, slice_of(pattern_text(summary->options->callers)));
    page_say(page, ".");
    page_end_line(page);
}

static void add_weight_and_share(const struct summary *summary, struct page *page, uint64_t weight)
{
    page_weight(page, weight);
    page_say(page, " (");
    page_share(page, weight, summary->profile->tree.total.weight);
    page_say(page, ")");
    page_end_line(page);
}

static void start_thread(const struct summary *summary, struct page *page,
                         const struct listed_thread *listed)
{
    const struct profile *profile = summary->profile;
    const struct frame *frame = profile_frame(profile, listed->frame);
    const struct profile_thread *thread = profile_thread(profile, frame->thread);
    page_say(page_heading(page), "%s", listed->frame ? "Thread " : "Stacks");
    page_name(page, profile_string(profile, thread->name ?: frame->name));
    if (thread->pid != TASK_UNKNOWN)
        page_say(page, ", pid %d", thread->pid);
    if (thread->tid != TASK_UNKNOWN)
        page_say(page, ", tid %d", thread->tid);
    page_say(page, ": ");
    add_weight_and_share(summary, page, listed->tally.weight);
}

static void list_every_stack(const struct summary *summary, struct page *page)
{
    const struct stack_list *list = &summary->apart;
    for (size_t i = 0; i < list->stacks.count; i++) {
        const struct listed_stack *stack = &list->stacks.items[i];
        const struct listed_thread *thread = &list->threads.items[stack->thread];
        if (i == 0 || stack->thread != stack[-1].thread)
            start_thread(summary, page, thread);
        page_say(page_paragraph(page), "  ");
        add_weight_and_share(summary, page, stack->tally.weight);
        for (uint32_t row = stack->row; row != thread->row; row = list->outline.rows[row].parent) {
            page_name(page_item(page), stack_list_entry(list, row)->label);
            page_end_line(page);
        }
    }
}

void summary_to_page(const struct summary *summary, struct page *page)
{
    const struct profile *profile = summary->profile;
    page_say(page_heading(page), "Profile%s", profile->facts.text[FACT_COMMAND] ? " of " : "");
    page_name(page, profile_fact(profile, FACT_COMMAND));
    page_end_line(page);
    describe_recording(profile, page);
    describe_weight(profile, page);
    describe_quality(profile, page);

    if (summary->options->callers)
        list_matches(summary, page);
    if (summary->options->stacks)
        list_every_stack(summary, page);
    if (summary->options->callers || summary->options->stacks)
        return;
    list_threads(summary, page);
    list_functions(summary, page, "Functions by self", summary->by_self);
    list_functions(summary, page, "Functions by total", summary->by_total);
    list_hottest(summary, page);
}
