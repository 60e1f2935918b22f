/* Sorting a profile's moments or stacks into threads. */
#include "render/tracks.h"

#include "lib/profile/amount.h"

struct sorter {
    struct tracks *tracks;
    struct catalog frames;
    uint32_t *top_of;     /* by row: the first row of its stack */
    struct interner keys; /* numbers the tracks */
    uint32_t *track_of;   /* by thread id; 0 until it is met */
    bool by_thread;
};

void tracks_require([[maybe_unused]] const struct render_options *options,
                    struct profile_detail *detail)
{
    detail->threads = detail->timeline = true;
}

/* A thread that changes its name, as in exec, stays on its track. */
static struct track *track_of(struct sorter *sorter, thread_id id)
{
    struct tracks *tracks = sorter->tracks;
    if (!sorter->track_of[id]) {
        struct profile_thread key = *profile_thread(tracks->profile, id);
        if (key.tid != TASK_UNKNOWN)
            key.name = 0;
        sorter->track_of[id] = interner_add(&sorter->keys, KEY_OF(key));
        if (sorter->track_of[id] > tracks->list.count)
            ARRAY_PUSH(&tracks->list, (struct track){key.pid, key.tid, SLICE("")});
    }
    return &tracks->list.items[sorter->track_of[id] - 1];
}

static void add_step(struct sorter *sorter, struct step step, thread_id thread)
{
    struct tracks *tracks = sorter->tracks;
    if (step.weight == 0)
        return;
    uint32_t entry = tracks->outline.rows[sorter->top_of[step.row]].entry;
    const struct frame *top =
        profile_frame(tracks->profile, sorter->frames.entries.items[entry].frame);
    struct track *track = track_of(sorter, sorter->by_thread ? thread ?: top->thread : 0);
    if (sorter->by_thread && top->kind == FRAME_THREAD)
        track->name = profile_string(tracks->profile, top->name);
    track->weight += step.weight;
    ARRAY_PUSH(&track->steps, step);
    tracks->has_times &= step.time != 0;
}

/* It is not when one of several inputs had no order. */
static bool timeline_is_whole(const struct profile *profile)
{
    uint64_t weight = 0;
    for (size_t i = 0; i < profile->timeline.count; i++)
        weight += profile->timeline.items[i].weight;
    return weight == profile->tree.total.weight;
}

static void add_steps(struct sorter *sorter)
{
    const struct profile *profile = sorter->tracks->profile;
    const struct outline *outline = &sorter->tracks->outline;
    if (!timeline_is_whole(profile)) {
        for (uint32_t row = 0; row < outline->count; row++)
            add_step(sorter, (struct step){0, outline->rows[row].self.weight, row}, 0);
        return;
    }
    for (size_t i = 0; i < profile->timeline.count; i++) {
        struct moment moment = profile->timeline.items[i];
        add_step(sorter, (struct step){moment.time, moment.weight, outline->row_of[moment.node]},
                 moment.thread);
    }
}

static int compare_tracks(const void *left, const void *right)
{
    const struct track *a = left, *b = right;
    return COMPARE(a->pid, b->pid)
               ?: COMPARE(a->tid, b->tid)
                  ?: slice_compare(a->name, b->name)
                     ?: COMPARE(a->steps.items[0].row, b->steps.items[0].row);
}

struct error *tracks_init(struct tracks *tracks, const struct profile *profile,
                          struct label_style style, bool by_thread)
{
    if (profile->facts.differential)
        return error_new("this format has one weight for each stack, and a differential has two; "
                         "export each side, or use pprof");
    if (profile->tree.total.weight == 0)
        return error_new("this format shows only weights, and they are all 0");
    *tracks = (struct tracks){.profile = profile, .has_times = true};
    struct sorter sorter = {tracks, .by_thread = by_thread};
    catalog_init(&tracks->labels, profile, SAME_LABEL, style);
    catalog_init(&sorter.frames, profile, SAME_FRAME, style);
    outline_init(&tracks->outline, profile, &sorter.frames);

    const struct outline *outline = &tracks->outline;
    tracks->label_of = memory_zeroed(outline->count, sizeof(uint32_t));
    sorter.top_of = memory_zeroed(outline->count, sizeof(uint32_t));
    for (uint32_t i = 1; i < outline->count; i++) {
        const struct outline_row *row = &outline->rows[i];
        tracks->label_of[i] =
            tracks->labels.entry_of[sorter.frames.entries.items[row->entry].frame];
        sorter.top_of[i] = row->parent ? sorter.top_of[row->parent] : i;
    }
    sorter.track_of = memory_zeroed(interner_count(&profile->threads), sizeof(uint32_t));
    add_steps(&sorter);
    ARRAY_SORT(&tracks->list, compare_tracks);

    free(sorter.track_of);
    free(sorter.top_of);
    interner_deinit(&sorter.keys);
    catalog_deinit(&sorter.frames);
    return nullptr;
}

void tracks_deinit(struct tracks *tracks)
{
    for (size_t i = 0; i < tracks->list.count; i++)
        ARRAY_FREE(&tracks->list.items[i].steps);
    ARRAY_FREE(&tracks->list);
    free(tracks->label_of);
    outline_deinit(&tracks->outline);
    catalog_deinit(&tracks->labels);
}

size_t tracks_move_stack(const struct tracks *tracks, struct step_stack *stack, uint32_t row)
{
    const struct outline_row *rows = tracks->outline.rows;
    uint32_t before = stack->row;
    size_t depth = rows[row].depth;
    stack->row = row;
    ARRAY_RESERVE(&stack->labels, depth);
    stack->labels.count = depth;
    for (; before < row || before >= rows[row].end; row = rows[row].parent)
        stack->labels.items[--depth] = tracks->label_of[row];
    return depth;
}

void tracks_add_title(struct buffer *out, const struct tracks *tracks)
{
    const struct profile *profile = tracks->profile;
    struct slice command = profile_fact(profile, FACT_COMMAND);
    uint64_t left = profile->tree.total.weight, filtered = profile->facts.quality[QUALITY_FILTERED];
    buffer_add(out, command.size ? command : SLICE("profile"));
    if (filtered) {
        buffer_add_string(out, " (filters left ");
        amount_add_share(out, left, left + filtered);
        buffer_add_byte(out, ')');
    }
    if (profile->facts.text[FACT_PARTIAL])
        buffer_format(out, " (partial: %s)", profile_fact(profile, FACT_PARTIAL).data);
}
