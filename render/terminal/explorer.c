/* Keeping the views in step with the samples. */
#include "render/terminal/explorer.h"

#include "render/terminal/pages.h"
#include "render/terminal/theme.h"

void explorer_init(struct explorer *explorer, struct explorer_settings settings)
{
    *explorer = (struct explorer){
        .settings = settings,
        .view = settings.first_view,
        .top = {.glossary = &explorer->glossary, .order = MEASURE_SELF},
        .calls = {.glossary = &explorer->glossary, .shows_calls = true},
    };
    history_init(&explorer->shown);
    history_init(&explorer->held);
    profile_init(&explorer->unit, (struct profile_detail){0});
    glossary_init(&explorer->glossary, settings.palette, settings.lines);
    explorer->glossary.comparison = settings.comparison;
    flame_init(&explorer->flame, &explorer->glossary);
    flame_init(&explorer->bottom_up, &explorer->glossary);
    explorer->flame.widest_first = settings.widest_first;
    explorer->bottom_up.widest_first = true; /* the point of the view is to rank the first row */
}

void explorer_deinit(struct explorer *explorer)
{
    head_start_finish(&explorer->head_start, &explorer->bottom_up.graph);
    history_deinit(&explorer->shown);
    history_deinit(&explorer->held);
    profile_deinit(&explorer->unit);
    glossary_deinit(&explorer->glossary);
    flame_deinit(&explorer->flame);
    flame_deinit(&explorer->bottom_up);
    table_deinit(&explorer->top);
    table_deinit(&explorer->calls);
    ARRAY_FREE(&explorer->trail);
    buffer_deinit(&explorer->typed);
    buffer_deinit(&explorer->notice);
}

struct flame *explorer_flame(struct explorer *explorer)
{
    if (explorer->view == VIEW_BOTTOM_UP)
        return &explorer->bottom_up;
    return explorer->view == VIEW_FLAME ? &explorer->flame : nullptr;
}

struct table *explorer_table(struct explorer *explorer)
{
    if (explorer->view == VIEW_CALLS)
        return &explorer->calls;
    return explorer->view == VIEW_TOP ? &explorer->top : nullptr;
}

void explorer_notify(struct explorer *explorer, bool is_bad, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = memory_vformat(format, arguments);
    va_end(arguments);
    explorer->notice.size = 0;
    explorer->notice_is_bad = is_bad;
    buffer_add(&explorer->notice, slice_split(&(struct slice){text, strlen(text)}, '\n'));
    free(text);
}

/* ---- Counting ---- */

static void count(struct explorer *explorer, struct batch *batch, sign direction)
{
    if (!explorer->is_current[explorer->view] || profile_is_empty(&batch->profile))
        return;
    const struct glossary *glossary = &explorer->glossary;
    const term_id *terms = batch_terms(batch, &explorer->glossary);
    if (explorer_table(explorer))
        table_count(explorer_table(explorer), batch, direction);
    else if (explorer->view == VIEW_FLAME)
        graph_count(&explorer->flame.graph, glossary, &batch->profile, terms, direction);
    else if (explorer->view == VIEW_BOTTOM_UP)
        graph_count_reversed(&explorer->bottom_up.graph, glossary, &batch->profile, terms,
                             direction);
}

static void recount(struct explorer *explorer)
{
    explorer->is_current[explorer->view] = true;
    if (explorer_flame(explorer))
        graph_clear(&explorer_flame(explorer)->graph);
    if (explorer_table(explorer))
        table_clear(explorer_table(explorer));
    if (!explorer->only_recent)
        count(explorer, explorer->shown.old, ADD);
    for (size_t i = 0; i < explorer->shown.recent.count; i++)
        count(explorer, explorer->shown.recent.items[i], ADD);
}

static void outdate_views(struct explorer *explorer)
{
    memset(explorer->is_current, 0, sizeof explorer->is_current);
}

static void retire_expired(struct explorer *explorer, struct history *history)
{
    while (history_has_expired(history, explorer->now)) {
        if (explorer->only_recent && history == &explorer->shown)
            count(explorer, history->recent.items[0], TAKE_AWAY);
        history_retire(history);
    }
}

static void learn_unit(struct explorer *explorer, const struct profile *profile)
{
    explorer->unit.facts = profile->facts;
    for (enum fact_text fact = 0; fact < FACT_TEXT_COUNT; fact++)
        profile_set_fact(&explorer->unit, fact, profile_fact(profile, fact));
}

void explorer_add(struct explorer *explorer, struct profile *profile, uint64_t time)
{
    if (!profile_is_empty(profile))
        learn_unit(explorer, profile);
    explorer->now = time;
    struct batch *batch = batch_new(profile, time);
    struct history *history = explorer->frozen ? &explorer->held : &explorer->shown;
    ARRAY_PUSH(&history->recent, batch);
    if (!explorer->frozen) {
        bool was_current = explorer->is_current[explorer->view];
        outdate_views(explorer);
        explorer->is_current[explorer->view] = was_current;
        count(explorer, batch, ADD);
    }
    retire_expired(explorer, history);
}

void explorer_set_frozen(struct explorer *explorer, bool frozen)
{
    explorer->frozen = frozen;
    if (frozen)
        return;
    outdate_views(explorer);
    history_append(&explorer->shown, &explorer->held);
    retire_expired(explorer, &explorer->shown);
}

void explorer_set_only_recent(struct explorer *explorer, bool only_recent)
{
    explorer->only_recent = only_recent;
    outdate_views(explorer);
}

void explorer_count_from_zero(struct explorer *explorer)
{
    explorer_set_frozen(explorer, false);
    history_deinit(&explorer->shown);
    history_init(&explorer->shown);
}

/* ---- Drawing ---- */

void explorer_work_ahead(struct explorer *explorer)
{
    if (!explorer->settings.is_live && explorer->view == VIEW_FLAME)
        head_start_begin(&explorer->head_start, explorer->shown.recent.items[0],
                         explorer->settings.lines);
}

void explorer_refresh(struct explorer *explorer)
{
    if (explorer->view != VIEW_FLAME &&
        head_start_finish(&explorer->head_start, &explorer->bottom_up.graph)) {
        explorer->is_current[VIEW_BOTTOM_UP] = true;
        explorer->bottom_up.matches_are_outdated = explorer->glossary.search;
    }
    if (!explorer->is_current[explorer->view])
        recount(explorer);
    if (explorer_flame(explorer))
        flame_lay_out(explorer_flame(explorer), explorer->width, explorer->body.height);
    if (explorer_table(explorer))
        table_lay_out(explorer_table(explorer), explorer->body.height);
}

/* The graph keeps most of a short screen. */
static struct area body_for(const struct explorer *explorer, int height)
{
    int header = height < 4 ? 0 : explorer->settings.is_live && height >= 8 ? 2 : 1;
    int footer = height < 2 ? 0 : height < 8 ? 1 : height < 14 ? 2 : 3;
    return (struct area){header, height - header - footer};
}

static bool is_empty(struct explorer *explorer)
{
    if (explorer_flame(explorer))
        return explorer->settings.is_live &&
               !graph_width(&explorer_flame(explorer)->graph, NODE_ROOT);
    return explorer_table(explorer) && explorer_table(explorer)->rows.count == 0;
}

void explorer_draw(struct explorer *explorer, struct canvas *canvas)
{
    struct area body = explorer->body = body_for(explorer, canvas->height);
    explorer->width = canvas->width;
    explorer_refresh(explorer);
    explorer_draw_header(explorer, canvas, body.top);
    explorer_draw_footer(explorer, canvas, canvas->height - body.top - body.height);

    if (explorer->shows_help)
        explorer->help_scroll =
            help_draw(explorer->settings.is_live, explorer->help_scroll, canvas, body);
    else if (is_empty(explorer))
        pen_say(canvas_pen(canvas, body.top), QUIET, " No samples so far.");
    else if (explorer_flame(explorer))
        flame_draw(explorer_flame(explorer), canvas, body);
    else if (explorer_table(explorer))
        table_draw(explorer_table(explorer), &explorer->unit, canvas, body);
    else if (explorer->output.size)
        explorer->output_scroll =
            output_draw(explorer->output, explorer->output_scroll, canvas, body);
    else
        pen_say(canvas_pen(canvas, body.top), QUIET, " No output so far.");
}
