/* Removing stacks, and accounting for them. */
#include "lib/profile/filter.h"

#include <math.h>

#include "lib/profile/amount.h"
#include "lib/profile/transform.h"

static const struct frame *frame_at(const struct profile *profile, node_id node)
{
    return profile_frame(profile, profile->tree.nodes.items[node].label);
}

bool *profile_stacks_with(const struct profile *profile, const bool *names)
{
    bool *found = memory_zeroed(profile->tree.nodes.count, sizeof *found);
    for (node_id node = 1; node < profile->tree.nodes.count; node++)
        found[node] =
            found[profile->tree.nodes.items[node].parent] || names[frame_at(profile, node)->name];
    return found;
}

static void subtract(struct tally *from, struct tally part)
{
    from->weight -= part.weight;
    from->samples -= part.samples;
}

/* Lowers the tally of the stack that ends at `node` to `left`. */
static void leave(struct profile *profile, node_id node, struct tally left)
{
    struct tally *self = &profile->tree.nodes.items[node].self, removed = *self;
    if (tally_is_empty(removed))
        return;
    *self = left;
    subtract(&removed, left);
    subtract(&profile->tree.total, removed);
    uint64_t *quality = profile->facts.quality;
    quality[QUALITY_FILTERED] += removed.weight;
    if (frame_at(profile, node)->kind == FRAME_OFF_CPU)
        quality[QUALITY_OFF_CPU] -= MIN(quality[QUALITY_OFF_CPU], removed.weight);
}

void profile_keep_stacks(struct profile *profile, const bool *kept)
{
    for (node_id node = 0; node < profile->tree.nodes.count; node++) {
        if (kept[node])
            continue;
        leave(profile, node, (struct tally){0});
        if (node < profile->baseline.count) {
            subtract(&profile->baseline_total, profile->baseline.items[node]);
            profile->baseline.items[node] = (struct tally){0};
        }
    }
    profile_prune(profile);
}

/* 0 for a sample, which happens at an instant. */
static uint64_t length_of(const struct profile *profile, const struct moment *moment)
{
    bool lasts = profile->facts.spans || frame_at(profile, moment->node)->kind == FRAME_OFF_CPU;
    return lasts && profile->facts.unit == UNIT_NANOSECONDS ? moment->weight : 0;
}

/* Cuts the moment to the window, and says whether anything is left. */
static bool clip(const struct profile *profile, struct moment *moment, uint64_t origin,
                 struct time_window window)
{
    uint64_t start = moment->time - origin, length = length_of(profile, moment);
    if (length == 0)
        return start >= window.from && start < window.to;
    uint64_t end = MIN(start + length, window.to);
    start = MAX(start, window.from);
    moment->time = origin + start;
    moment->weight = end - start;
    return start < end;
}

/* What a window holds of one stack. */
struct portion {
    uint64_t weight, moments, all_moments;
};

static void clip_timeline(struct profile *profile, uint64_t origin, struct time_window window)
{
    struct portion *portions = memory_zeroed(profile->tree.nodes.count, sizeof *portions);
    size_t kept = 0;
    for (size_t i = 0; i < profile->timeline.count; i++) {
        struct moment moment = profile->timeline.items[i];
        portions[moment.node].all_moments++;
        if (!clip(profile, &moment, origin, window))
            continue;
        portions[moment.node].moments++;
        portions[moment.node].weight += moment.weight;
        profile->timeline.items[kept++] = moment;
    }
    profile->timeline.count = kept;

    for (node_id node = 0; node < profile->tree.nodes.count; node++) {
        struct tally self = profile->tree.nodes.items[node].self;
        struct portion portion = portions[node];
        /* A moment is nearly always one sample, which makes this exact. */
        double samples = (double)self.samples / (double)MAX(portion.all_moments, 1);
        self.samples = (uint64_t)ceil(samples * (double)portion.moments);
        self.weight = MIN(self.weight, portion.weight);
        leave(profile, node, self);
    }
    free(portions);
    profile_prune(profile);
}

struct error *profile_keep_window(struct profile *profile, struct time_window window)
{
    size_t count = profile->timeline.count;
    if (profile_is_empty(profile))
        return nullptr;
    /* Inputs without times sort first, and would make up the whole of every window from 0. */
    uint64_t origin = count ? profile->timeline.items[0].time : 0, span = 0, weight = 0;
    for (const struct moment *moment = profile->timeline.items; count--; moment++) {
        span = MAX(span, moment->time - origin + length_of(profile, moment));
        weight += moment->weight;
    }
    bool has_times = origin || (span && profile->timeline.items[profile->timeline.count > 1].time);
    if (!has_times || weight < profile->tree.total.weight)
        return error_new("the input does not say when its samples were taken; a recording does, "
                         "as do perf.data and perf script's text");

    clip_timeline(profile, origin, window);
    if (window.from > span) {
        struct buffer length = {0};
        amount_add_time(&length, span);
        profile_note(profile, false, "the samples span only %s", buffer_string(&length));
        buffer_deinit(&length);
    }
    struct facts *facts = &profile->facts;
    facts->has_samples &= !facts->spans; /* moments do not tell how many calls are left */
    uint64_t end = MIN(window.to, MAX(span, facts->duration));
    facts->duration = end - MIN(window.from, end);
    facts->start += facts->start ? window.from : 0;
    return nullptr;
}
