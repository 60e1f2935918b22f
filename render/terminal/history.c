/* Keeping recent samples apart from old ones. */
#include "render/terminal/history.h"

#include "lib/profile/merge.h"

struct batch *batch_new(struct profile *profile, uint64_t time)
{
    struct batch *batch = memory_new(1, sizeof *batch);
    *batch = (struct batch){*profile, time};
    profile_init(profile, profile->detail);
    return batch;
}

static void forget_findings(struct batch *batch)
{
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        if (batch->tables[side])
            function_table_deinit(batch->tables[side]);
        free(batch->tables[side]);
        batch->tables[side] = nullptr;
    }
    if (batch->before)
        profile_deinit(batch->before);
    free(batch->before);
    free(batch->terms);
    batch->before = nullptr;
    batch->terms = nullptr;
}

static void batch_free(struct batch *batch)
{
    forget_findings(batch);
    profile_deinit(&batch->profile);
    free(batch);
}

const term_id *batch_terms(struct batch *batch, struct glossary *glossary)
{
    batch->terms = batch->terms ?: glossary_add(glossary, &batch->profile);
    return batch->terms;
}

const struct function_table *batch_functions(struct batch *batch, enum side side, bool by_line)
{
    if (batch->tables[side])
        return batch->tables[side];
    if (side == SIDE_BEFORE) {
        batch->before = memory_new(1, sizeof *batch->before);
        differential_extract(batch->before, &batch->profile, side);
    }
    batch->tables[side] = memory_new(1, sizeof *batch->tables[side]);
    function_table_init(batch->tables[side], side == SIDE_BEFORE ? batch->before : &batch->profile,
                        by_line);
    return batch->tables[side];
}

void history_init(struct history *history)
{
    struct profile nothing;
    profile_init(&nothing, (struct profile_detail){0});
    *history = (struct history){batch_new(&nothing, 0)};
    profile_deinit(&nothing);
}

void history_deinit(struct history *history)
{
    batch_free(history->old);
    for (size_t i = 0; i < history->recent.count; i++)
        batch_free(history->recent.items[i]);
    ARRAY_FREE(&history->recent);
}

bool history_has_expired(const struct history *history, uint64_t now)
{
    return history->recent.count && history->recent.items[0]->time + RECENT_TIME <= now;
}

/* The batches of one recording are in one unit, and the recording itself reports a limit. */
static void make_old(struct history *history, struct batch *batch)
{
    forget_findings(history->old);
    forget_findings(batch);
    error_free(profile_merge(&history->old->profile, &batch->profile));
}

void history_retire(struct history *history)
{
    struct batch **recent = history->recent.items;
    make_old(history, recent[0]);
    batch_free(recent[0]);
    memmove(recent, recent + 1, --history->recent.count * sizeof *recent);
}

void history_append(struct history *history, struct history *later)
{
    make_old(history, later->old);
    for (size_t i = 0; i < later->recent.count; i++)
        ARRAY_PUSH(&history->recent, later->recent.items[i]);
    later->recent.count = 0;
    history_deinit(later);
    history_init(later);
}
