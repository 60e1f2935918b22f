/* Putting a profile's facts and a box's figures into words. */
#include "render/svg/caption.h"

#include <math.h>

#include "lib/base/clock.h"
#include "lib/profile/amount.h"

struct slice caption_title(const struct scene *scene)
{
    struct slice command = profile_fact(scene->profile, FACT_COMMAND);
    if (scene->options.title)
        return slice_of(scene->options.title);
    if (command.size)
        return command;
    if (scene->profile->facts.differential)
        return SLICE("Differential flame graph");
    return scene->options.flame_chart ? SLICE("Flame chart") : SLICE("Flame graph");
}

bool caption_shows_time(const struct scene *scene)
{
    return scene->profile->facts.unit == UNIT_NANOSECONDS && !scene->options.count_name;
}

struct slice caption_unit(const struct scene *scene)
{
    const struct facts *facts = &scene->profile->facts;
    if (scene->options.count_name)
        return slice_of(scene->options.count_name);
    if (facts->unit == UNIT_EVENTS && facts->text[FACT_EVENT])
        return profile_fact(scene->profile, FACT_EVENT);
    return facts->unit == UNIT_UNKNOWN ? SLICE("") : slice_of(unit_names[facts->unit]);
}

static void add_weight(struct buffer *out, const struct scene *scene, uint64_t weight)
{
    const struct svg_options *options = &scene->options;
    struct profile shown = *scene->profile; /* only its facts and strings are read */
    if (options->factor != 1) {
        double value = (double)weight * options->factor / pow(10, shown.facts.scale);
        shown.facts.scale = scene_places(scene);
        while (shown.facts.scale && value * pow(10, shown.facts.scale) > 1e15)
            shown.facts.scale--; /* a double has no more digits */
        weight = (uint64_t)MIN(round(value * pow(10, shown.facts.scale)), 0x1.fffffffffffffp63);
    }
    if (options->count_name)
        shown.facts.unit = UNIT_UNKNOWN;
    amount_add_weight(out, &shown, weight);
    if (options->count_name)
        buffer_format(out, " %s", options->count_name);
}

const char *caption_sample_name(const struct scene *scene)
{
    const struct facts *facts = &scene->profile->facts;
    if (!facts->has_samples || facts->unit == UNIT_SAMPLES)
        return nullptr;
    return facts->spans ? "call" : "sample";
}

static void add_samples(struct buffer *out, const struct scene *scene, uint64_t count)
{
    amount_add_count(out, count);
    buffer_add_byte(out, ' ');
    buffer_add_string(out, caption_sample_name(scene) ?: "sample");
    buffer_add_string(out, count == 1 ? "" : "s");
}

/* "+1.2 s" */
static void add_difference(struct buffer *out, const struct scene *scene, uint64_t before,
                           uint64_t after)
{
    buffer_add_string(out, after < before ? "-" : "+");
    add_weight(out, scene, MAX(before, after) - MIN(before, after));
}

/* "4 s → 5 s, +25.0%" */
static void add_change(struct buffer *out, const struct scene *scene, uint64_t before,
                       uint64_t after)
{
    add_weight(out, scene, before);
    buffer_add_string(out, " → ");
    add_weight(out, scene, after);
    if (before == after)
        buffer_add_string(out, ", same");
    else if (before == 0 || after == 0)
        buffer_add_string(out, after ? ", new" : ", removed");
    else
        buffer_format(out, ", %+.1f%%", 100 * ((double)after / (double)before - 1));
}

static struct buffer *next_item(struct buffer *out, size_t start)
{
    if (out->size > start)
        buffer_add_string(out, CAPTION_SEPARATOR);
    return out;
}

/* Adds the gaps in a profile that are large enough to warn of, or else those that are not. */
static void add_gaps(struct buffer *out, size_t start, const struct scene *scene, bool large)
{
    const struct profile *profile = scene->profile;
    const uint64_t *quality = profile->facts.quality;
    uint64_t used = quality[QUALITY_CPU_TIME], sampled = profile_sampled_time(profile);
    uint64_t lost = quality[QUALITY_LOST], truncated = facts_truncated(&profile->facts);
    uint64_t samples = MAX(profile->tree.total.samples, MAX(quality[QUALITY_CHECKED], truncated));

    if (used && sampled && large == (sampled < used - used / 10)) {
        amount_add_share(next_item(out, start), MIN(sampled, used), used);
        buffer_add_string(out, " of ");
        amount_add_time(out, used);
        buffer_add_string(out, " of CPU time sampled");
    }
    if (lost && large == (lost > samples / 100)) {
        add_samples(next_item(out, start), scene, lost);
        buffer_add_string(out, " lost (");
        amount_add_share(out, lost, lost + samples);
        buffer_add_byte(out, ')');
    }
    if (truncated && large == (truncated > samples / 100)) {
        amount_add_share(next_item(out, start), truncated, samples);
        buffer_add_string(out, " of stacks truncated");
    }
}

static void add_total(struct buffer *out, size_t start, const struct scene *scene)
{
    const struct profile *profile = scene->profile;
    if (profile->facts.differential) {
        add_change(next_item(out, start), scene, profile->baseline_total.weight,
                   profile->tree.total.weight);
        return;
    }
    if (caption_sample_name(scene))
        add_samples(next_item(out, start), scene, profile->tree.total.samples);
    add_weight(next_item(out, start), scene, profile->tree.total.weight);
    if (caption_shows_time(scene) && profile->facts.wall_clock)
        buffer_add_string(out, " on and off CPU");
    else if (caption_shows_time(scene) || caption_unit(scene).size == 0)
        buffer_add_string(out, " in total");
}

void caption_add_summary(struct buffer *out, const struct scene *scene)
{
    const struct profile *profile = scene->profile;
    const struct facts *facts = &profile->facts;
    size_t start = out->size;
    if (scene->options.title)
        buffer_add(out, profile_fact(profile, FACT_COMMAND));
    if (facts->text[FACT_EVENT])
        buffer_add(next_item(out, start), profile_fact(profile, FACT_EVENT));
    if (facts->frequency)
        buffer_format(out, "%s%u Hz", out->size > start ? " at " : "", facts->frequency);
    if (facts->duration && !facts->differential) {
        buffer_add_string(out, out->size > start ? " for " : "recorded for ");
        amount_add_time(out, facts->duration);
    }
    add_total(out, start, scene);
    if (facts->quality[QUALITY_FILTERED]) {
        add_weight(next_item(out, start), scene, facts->quality[QUALITY_FILTERED]);
        buffer_add_string(out,
                          facts->differential ? " filtered out of the second" : " filtered out");
    }
    add_gaps(out, start, scene, false);
    if (facts->reversed)
        buffer_add_string(next_item(out, start), "reversed");
    if (scene->options.flame_chart)
        buffer_add_string(next_item(out, start), "in time order");
}

void caption_add_warnings(struct buffer *out, const struct scene *scene)
{
    struct slice partial = profile_fact(scene->profile, FACT_PARTIAL);
    size_t start = out->size;
    add_gaps(out, start, scene, true);
    if (partial.size)
        buffer_format(next_item(out, start), "partial: %s", partial.data);
    if (scene->lacks_time_order)
        buffer_add_string(next_item(out, start), "not a flame chart: the input has no time order");
}

void caption_add_figures(struct buffer *out, const struct scene *scene, const struct box *box)
{
    const struct profile *profile = scene->profile;
    if (profile->facts.differential) {
        add_change(out, scene, box->total_before, box->total.weight);
        buffer_add_string(out, "; self ");
        add_difference(out, scene, box->self_before, box->self);
        return;
    }
    add_weight(out, scene, box->total.weight);
    buffer_add_string(out, ", ");
    if (box->total.samples && caption_sample_name(scene)) {
        add_samples(out, scene, box->total.samples);
        buffer_add_string(out, ", ");
    }
    buffer_add_decimal(out, (uint64_t)llround(box->width * 10000), 2);
    buffer_add_byte(out, '%');
}
