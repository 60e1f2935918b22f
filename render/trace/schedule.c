/* From samples to intervals. */
#include "render/trace/schedule.h"

#include "lib/base/clock.h"

enum {
    /* Viewers hold microseconds as doubles. Eighths of one are exact, so that a callee which ends
     * with its caller does not seem to outlast it. */
    SAMPLE_GRAIN = 125,
    LONG_STEP = 100 * SAMPLE_GRAIN,
};

static int compare_gaps(const void *a, const void *b)
{
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static uint64_t usual_gap(const struct tracks *tracks)
{
    if (tracks->profile->facts.frequency)
        return MAX(SECOND / tracks->profile->facts.frequency, 1);
    ARRAY(uint64_t) gaps = {0};
    for (size_t i = 0; i < tracks->list.count; i++) {
        const struct track *track = &tracks->list.items[i];
        for (size_t j = 1; j < track->steps.count; j++)
            if (track->steps.items[j].time > track->steps.items[j - 1].time)
                ARRAY_PUSH(&gaps, track->steps.items[j].time - track->steps.items[j - 1].time);
    }
    ARRAY_SORT(&gaps, compare_gaps);
    uint64_t median = gaps.count ? gaps.items[gaps.count / 2] : SECOND / 1000;
    ARRAY_FREE(&gaps);
    return median;
}

void schedule_init(struct schedule *schedule, const struct tracks *tracks)
{
    const struct facts *facts = &tracks->profile->facts;
    *schedule = (struct schedule){tracks, PACE_BY_WEIGHT, .grain = 1, .origin = UINT64_MAX};
    for (size_t i = 0; i < tracks->list.count; i++)
        schedule->origin = MIN(schedule->origin, tracks->list.items[i].steps.items[0].time);
    if (facts->unit == UNIT_NANOSECONDS && facts->scale == 0) {
        schedule->pacing = PACE_BY_TIME;
    } else if (tracks->has_times) {
        schedule->pacing = PACE_BY_GAPS;
        schedule->usual_gap = usual_gap(tracks);
    }
    if (schedule->pacing != PACE_BY_WEIGHT && !facts->spans)
        schedule->grain = SAMPLE_GRAIN;
}

void schedule_deinit(struct schedule *schedule)
{
    ARRAY_FREE(&schedule->intervals);
    ARRAY_FREE(&schedule->open);
    ARRAY_FREE(&schedule->stack.labels);
}

static uint64_t length_of(const struct schedule *schedule, const struct track *track, size_t index)
{
    const struct step *step = &track->steps.items[index];
    if (schedule->pacing != PACE_BY_GAPS)
        return step->weight;
    uint64_t gap = index + 1 < track->steps.count ? step[1].time - step->time : UINT64_MAX;
    return gap / 2 < schedule->usual_gap ? gap : schedule->usual_gap;
}

static uint32_t open_label(const struct schedule *schedule, size_t depth)
{
    return schedule->intervals.items[schedule->open.items[depth]].label;
}

static void close_down_to(struct schedule *schedule, size_t depth, uint64_t now)
{
    uint64_t end = now - now % schedule->grain;
    while (schedule->open.count > depth)
        schedule->intervals.items[schedule->open.items[--schedule->open.count]].end = end;
}

/* speedscope muddles a call that starts at the very time that another of its name ends. */
static bool is_ambiguous(const struct schedule *schedule, size_t depth)
{
    for (size_t i = depth; depth < schedule->stack.labels.count && i < schedule->open.count; i++)
        if (open_label(schedule, i) == schedule->stack.labels.items[depth])
            return true;
    return false;
}

/* Returns when the step starts: later than `now` only if no caller is open to fill a pause. */
static uint64_t change_stack(struct schedule *schedule, uint32_t row, uint64_t now, uint64_t length)
{
    size_t kept = tracks_move_stack(schedule->tracks, &schedule->stack, row);
    size_t depth = MIN(kept, schedule->open.count);
    const typeof(schedule->stack.labels) *stack = &schedule->stack.labels;
    while (depth < MIN(stack->count, schedule->open.count) &&
           open_label(schedule, depth) == stack->items[depth])
        depth++;

    bool pauses = schedule->grain > 1 && length >= LONG_STEP && is_ambiguous(schedule, depth);
    uint64_t later = pauses ? now + schedule->grain : now, start = later - later % schedule->grain;
    close_down_to(schedule, depth, now);
    for (size_t i = depth; i < stack->count; i++) {
        ARRAY_PUSH(&schedule->open, schedule->intervals.count);
        ARRAY_PUSH(&schedule->intervals, (struct interval){start, start, stack->items[i]});
    }
    return depth ? now : later;
}

/* Each step keeps its length, so that totals hold. Timers jitter, so a sample that is late by
 * less than its own length follows on from the last: else every call would be cut into slivers. */
void schedule_track(struct schedule *schedule, const struct track *track)
{
    const struct tracks *tracks = schedule->tracks;
    bool jitters = schedule->pacing == PACE_BY_TIME && !tracks->profile->facts.spans;
    uint64_t now = 0, last_length = 0;
    schedule->intervals.count = 0;
    for (size_t i = 0; i < track->steps.count; i++) {
        const struct step *step = &track->steps.items[i];
        uint64_t length = length_of(schedule, track, i);
        uint64_t due = tracks->has_times ? step->time - schedule->origin : now;
        if (due > now && due - now > (jitters ? MIN(length, last_length) : 0)) {
            close_down_to(schedule, 0, now);
            now = due;
        }
        now = change_stack(schedule, step->row, now, length);
        now += MIN(length, UINT64_MAX - now);
        last_length = length;
    }
    close_down_to(schedule, 0, now);
}
