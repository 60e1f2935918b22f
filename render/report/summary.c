/* Ranking a profile's functions, threads and stacks. */
#include "render/report/summary.h"

#include "lib/profile/copy.h"
#include "lib/profile/pattern.h"
#include "lib/profile/transform.h"

static int compare_threads(const void *left, const void *right)
{
    const struct listed_thread *a = left, *b = right;
    return COMPARE(b->tally.weight, a->tally.weight) ?: COMPARE(a->row, b->row);
}

static int compare_stacks(const void *left, const void *right)
{
    const struct listed_stack *a = left, *b = right;
    return COMPARE(b->tally.weight, a->tally.weight) ?: COMPARE(a->row, b->row);
}

static int compare_stacks_by_thread(const void *left, const void *right)
{
    const struct listed_stack *a = left, *b = right;
    return COMPARE(a->thread, b->thread) ?: compare_stacks(a, b);
}

static void list_threads(struct stack_list *list, const struct profile *profile)
{
    const struct outline_row *rows = list->outline.rows;
    struct listed_thread none = {.tally = rows[0].self};
    for (uint32_t root = 1; root < rows[0].end; root = rows[root].end) {
        struct listed_thread thread = {stack_list_entry(list, root)->frame, root};
        for (uint32_t row = root; row < rows[root].end; row++)
            tally_add(&thread.tally, rows[row].self);
        if (profile_frame(profile, thread.frame)->kind == FRAME_THREAD)
            ARRAY_PUSH(&list->threads, thread);
        else
            tally_add(&none.tally, thread.tally);
    }
    if (!tally_is_empty(none.tally))
        ARRAY_PUSH(&list->threads, none);
    ARRAY_SORT(&list->threads, compare_threads);
}

static void list_stacks(struct stack_list *list)
{
    const struct outline_row *rows = list->outline.rows;
    uint32_t *place_of = memory_zeroed(list->outline.count, sizeof *place_of); /* plus 1, by row */
    for (uint32_t i = 0; i < list->threads.count; i++)
        place_of[list->threads.items[i].row] = i + 1;
    for (uint32_t row = 0; row < list->outline.count; row++) {
        place_of[row] = place_of[row] ?: place_of[rows[row].parent];
        if (!tally_is_empty(rows[row].self))
            ARRAY_PUSH(&list->stacks,
                       (struct listed_stack){row, place_of[row] - 1, rows[row].self});
    }
    free(place_of);
}

static void stack_list_init(struct stack_list *list, const struct profile *profile, bool lines,
                            bool threads_apart)
{
    catalog_init(&list->catalog, profile, threads_apart ? SAME_FRAME : SAME_LABEL,
                 (struct label_style){.lines = lines});
    outline_init(&list->outline, profile, &list->catalog);
    list_threads(list, profile);
    list_stacks(list);
    ARRAY_SORT(&list->stacks, threads_apart ? compare_stacks_by_thread : compare_stacks);
}

static void stack_list_deinit(struct stack_list *list)
{
    ARRAY_FREE(&list->stacks);
    ARRAY_FREE(&list->threads);
    outline_deinit(&list->outline);
    catalog_deinit(&list->catalog);
}

static bool drop_line([[maybe_unused]] void *context, [[maybe_unused]] struct profile *profile,
                      struct frame *frame)
{
    frame->file = frame->line = 0;
    return true;
}

/* Other outputs of the same run may have wanted stacks reversed, or told apart by line. */
static void choose_profile(struct summary *summary, const struct render_options *options)
{
    const struct profile *profile = summary->profile;
    bool has_unwanted_lines =
        options->report.stacks && profile->detail.lines && !options->labels.lines;
    if (!profile->facts.reversed && !has_unwanted_lines)
        return;
    profile_copy(&summary->copy, profile);
    summary->profile = &summary->copy;
    if (profile->facts.reversed)
        profile_reverse(&summary->copy);
    if (has_unwanted_lines)
        profile_edit_frames(&summary->copy, drop_line, nullptr);
}

static struct error *find_matches(struct summary *summary, struct pattern *pattern)
{
    for (size_t i = 0; i < summary->by_total.count; i++) {
        struct ranked_function ranked = summary->by_total.items[i];
        bool matches;
        TRY(pattern_match(pattern, summary->table.functions.items[ranked.function].label,
                          &matches));
        if (matches)
            ARRAY_PUSH(&summary->matches, ranked);
    }
    bool *shown = memory_zeroed(summary->table.functions.count, sizeof *shown);
    for (size_t i = 0; i < MIN(summary->matches.count, report_rows(summary->options)); i++)
        shown[summary->matches.items[i].function] = true;
    summary->calls = function_calls_new(&summary->table, shown);
    free(shown);
    return nullptr;
}

struct error *summary_init(struct summary *summary, const struct profile *profile,
                           const struct render_options *options)
{
    *summary = (struct summary){.profile = profile, .options = &options->report};
    choose_profile(summary, options);
    function_table_init(&summary->table, summary->profile, options->labels.lines);
    summary->by_self = functions_by_self(&summary->table);
    summary->by_total = functions_by_total(&summary->table);
    stack_list_init(&summary->merged, summary->profile, options->labels.lines, false);
    if (options->report.stacks)
        stack_list_init(&summary->apart, summary->profile, options->labels.lines, true);
    if (!options->report.callers)
        return nullptr;
    return error_context(find_matches(summary, options->report.callers), "--callers");
}

void summary_deinit(struct summary *summary)
{
    stack_list_deinit(&summary->apart);
    stack_list_deinit(&summary->merged);
    function_calls_free(&summary->table, summary->calls);
    ARRAY_FREE(&summary->matches);
    ARRAY_FREE(&summary->by_total);
    ARRAY_FREE(&summary->by_self);
    function_table_deinit(&summary->table);
    profile_deinit(&summary->copy);
}

struct slice summary_module(const struct summary *summary, function_id function)
{
    const struct profile *profile = summary->profile;
    const struct frame *frame =
        profile_frame(profile, summary->table.functions.items[function].frame);
    if (frame->kind == FRAME_KERNEL && !frame->module)
        return SLICE("[kernel]");
    return profile_string(profile, profile_module(profile, frame->module)->path);
}
