/* One profile, for programs. docs/reports.md lists the fields. */
#include "render/report/report.h"

static void text_or_null(struct json *json, struct slice text)
{
    if (text.size)
        json_text(json, text);
    else
        json_null(json);
}

static void number_if(struct json *json, bool is_known, uint64_t number)
{
    if (is_known)
        json_number(json, number);
    else
        json_null(json);
}

void facts_to_json(const struct profile *profile, struct json *json)
{
    const struct facts *facts = &profile->facts;
    json_number(json_key(json, "version"), JSON_REPORT_VERSION);
    json_string(json_key(json, "kind"), facts->differential ? "comparison" : "profile");
    for (enum fact_text fact = 0; fact < FACT_TEXT_COUNT; fact++)
        text_or_null(json_key(json, fact_text_names[fact]), profile_fact(profile, fact));
    json_string(json_key(json, "unit"), unit_names[facts->unit]);
    json_bool(json_key(json, "wall_clock"), facts->wall_clock);
    number_if(json_key(json, "frequency"), facts->frequency, facts->frequency);
}

static void add_weight(const struct summary *summary, struct json *json, const char *key,
                       uint64_t weight)
{
    json_decimal(json_key(json, key), weight, summary->profile->facts.scale);
}

static void add_samples(const struct summary *summary, struct json *json, const char *key,
                        uint64_t samples)
{
    const struct facts *facts = &summary->profile->facts;
    number_if(json_key(json, key), facts->has_samples && !facts->spans, samples);
}

static void add_tally(const struct summary *summary, struct json *json, struct tally tally)
{
    add_weight(summary, json, "weight", tally.weight);
    add_samples(summary, json, "samples", tally.samples);
}

static void add_quality(const struct summary *summary, struct json *json)
{
    const struct facts *facts = &summary->profile->facts;
    json_open_object(json_key(json, "quality"));
    for (enum quality quality = 0; quality < QUALITY_COUNT; quality++) {
        bool is_weight = quality == QUALITY_OFF_CPU || quality == QUALITY_FILTERED;
        json_decimal(json_key(json, quality_names[quality]), facts->quality[quality],
                     is_weight ? facts->scale : 0);
    }
    json_number(json_key(json, "truncated"), facts_truncated(facts));
    json_close_object(json);
}

static void open_function(const struct summary *summary, struct json *json, function_id id)
{
    json_open_object(json);
    json_text(json_key(json, "name"), summary->table.functions.items[id].label);
    text_or_null(json_key(json, "module"), summary_module(summary, id));
}

static void add_costs(const struct summary *summary, struct json *json, function_id id)
{
    const struct function *function = &summary->table.functions.items[id];
    add_weight(summary, json, "self", function->self.weight);
    add_weight(summary, json, "total", function->total.weight);
    add_samples(summary, json, "self_samples", function->self.samples);
    add_samples(summary, json, "total_samples", function->total.samples);
    if (summary_counts_calls(summary))
        json_number(json_key(json, "calls"), function->self.samples);
}

/* By self, and then those with no self weight by total. */
static void add_functions(const struct summary *summary, struct json *json)
{
    size_t room = summary->options->top ?: SIZE_MAX;
    json_open_array(json_key(json, "functions"));
    for (size_t i = 0; i < summary->by_self.count + summary->by_total.count && room; i++) {
        bool is_by_self = i < summary->by_self.count;
        function_id id = is_by_self ? summary->by_self.items[i].function
                                    : summary->by_total.items[i - summary->by_self.count].function;
        if (!is_by_self && summary->table.functions.items[id].self.weight)
            continue;
        open_function(summary, json, id);
        add_costs(summary, json, id);
        json_close_object(json);
        room--;
    }
    json_close_array(json);
}

static void add_neighbours(const struct summary *summary, struct json *json, const char *key,
                           function_ranking ranking)
{
    json_open_array(json_key(json, key));
    for (size_t i = 0; i < ranking.count; i++) {
        open_function(summary, json, ranking.items[i].function);
        add_tally(summary, json, ranking.items[i].tally);
        json_close_object(json);
    }
    json_close_array(json);
}

static void add_matches(const struct summary *summary, struct json *json)
{
    json_number(json_key(json, "match_count"), summary->matches.count);
    json_open_array(json_key(json, "matches"));
    for (size_t i = 0; i < MIN(summary->matches.count, report_rows(summary->options)); i++) {
        function_id id = summary->matches.items[i].function;
        open_function(summary, json, id);
        add_costs(summary, json, id);
        add_neighbours(summary, json, "callers", summary->calls[id].callers);
        add_neighbours(summary, json, "callees", summary->calls[id].callees);
        json_close_object(json);
    }
    json_close_array(json);
}

static struct slice thread_label(const struct stack_list *list, uint32_t place)
{
    return stack_list_entry(list, list->threads.items[place].row)->label;
}

static void add_stack(const struct summary *summary, struct json *json,
                      const struct stack_list *list, const struct listed_stack *stack)
{
    ARRAY(uint32_t) rows = {0};
    uint32_t root = list->threads.items[stack->thread].row;
    for (uint32_t row = stack->row; row != root; row = list->outline.rows[row].parent)
        ARRAY_PUSH(&rows, row);

    json_open_object(json);
    text_or_null(json_key(json, "thread"), thread_label(list, stack->thread));
    add_tally(summary, json, stack->tally);
    json_open_array(json_key(json, "frames"));
    while (rows.count)
        json_text(json, stack_list_entry(list, rows.items[--rows.count])->label);
    json_close_array(json);
    json_close_object(json);
    ARRAY_FREE(&rows);
}

/* With --stacks, each thread is listed by itself, with its ids and its stacks. */
static void add_threads(const struct summary *summary, struct json *json)
{
    const struct stack_list *list = summary->options->stacks ? &summary->apart : &summary->merged;
    size_t next = 0;
    json_open_array(json_key(json, "threads"));
    for (uint32_t place = 0; place < list->threads.count; place++) {
        const struct frame *frame =
            profile_frame(summary->profile, list->threads.items[place].frame);
        const struct profile_thread *thread = profile_thread(summary->profile, frame->thread);
        json_open_object(json);
        text_or_null(json_key(json, "name"), thread_label(list, place));
        add_tally(summary, json, list->threads.items[place].tally);
        if (summary->options->stacks) {
            number_if(json_key(json, "pid"), thread->pid >= 0, (uint64_t)thread->pid);
            number_if(json_key(json, "tid"), thread->tid >= 0, (uint64_t)thread->tid);
            json_open_array(json_key(json, "stacks"));
            while (next < list->stacks.count && list->stacks.items[next].thread == place)
                add_stack(summary, json, list, &list->stacks.items[next++]);
            json_close_array(json);
        }
        json_close_object(json);
    }
    json_close_array(json);
}

void summary_to_json(const struct summary *summary, struct json *json)
{
    const struct facts *facts = &summary->profile->facts;
    json_open_object(json);
    facts_to_json(summary->profile, json);
    number_if(json_key(json, "start"), facts->start, facts->start);
    number_if(json_key(json, "duration"), facts->duration, facts->duration);
    add_weight(summary, json, "total", summary->profile->tree.total.weight);
    add_samples(summary, json, "samples", summary->profile->tree.total.samples);
    add_quality(summary, json);
    add_threads(summary, json);
    add_functions(summary, json);

    json_open_array(json_key(json, "hottest"));
    for (size_t i = 0; i < MIN(summary->merged.stacks.count, report_rows(summary->options)); i++)
        add_stack(summary, json, &summary->merged, &summary->merged.stacks.items[i]);
    json_close_array(json);
    if (summary->options->callers)
        add_matches(summary, json);
    json_close_object(json);
}
