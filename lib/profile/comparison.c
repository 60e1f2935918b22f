/* Comparing runs. */
#include "lib/profile/comparison.h"

#include <math.h>

#include "lib/profile/alignment.h"
#include "lib/profile/copy.h"
#include "lib/profile/functions.h"
#include "lib/profile/transform.h"

struct function_series {
    struct series self[SIDE_COUNT], total[SIDE_COUNT];
};

void comparison_init(struct comparison *comparison, struct comparison_settings settings)
{
    *comparison = (struct comparison){.settings = settings};
    profile_init(&comparison->profile, (struct profile_detail){0});
}

void comparison_deinit(struct comparison *comparison)
{
    profile_deinit(&comparison->profile);
    interner_deinit(&comparison->labels);
    ARRAY_FREE(&comparison->series);
    ARRAY_FREE(&comparison->functions);
    ARRAY_FREE(&comparison->noise_levels);
}

/* How many of a profile's weights make one of its unit. */
static long double weights_per_unit(const struct profile *profile)
{
    return powl(10, profile->facts.scale);
}

static long double whole_weight(const struct profile *run)
{
    return (long double)run->tree.total.weight + run->facts.quality[QUALITY_FILTERED];
}

/* Series hold whole units or, when normalising, shares: runs may differ in scale and in size. */
static void measure(const struct comparison *comparison, const struct profile *run,
                    struct series *series, struct tally tally)
{
    if (tally.weight == 0)
        return;
    long double one = comparison->settings.normalize ? whole_weight(run) : weights_per_unit(run);
    series_add(series, (double)(tally.weight / one), run->facts.has_samples ? tally.samples : 0);
}

static void measure_functions(struct comparison *comparison, enum side side,
                              const struct profile *run)
{
    struct function_table table;
    function_table_init(&table, run, comparison->settings.by_line);
    for (size_t i = 1; i < table.functions.count; i++) {
        const struct function *function = &table.functions.items[i];
        uint32_t id = interner_add(&comparison->labels, function->label);
        ARRAY_EXTEND(&comparison->series, (size_t)id + 1);
        measure(comparison, run, &comparison->series.items[id].self[side], function->self);
        measure(comparison, run, &comparison->series.items[id].total[side], function->total);
    }
    function_table_deinit(&table);
}

/* The other side may not mark its kernel frames, so a function is known by its bare name. */
static void measure_without_suffixes(struct comparison *comparison, enum side side,
                                     const struct profile *run)
{
    struct profile bare;
    profile_copy(&bare, run);
    drop_suffixes(&bare);
    measure_functions(comparison, side, &bare);
    profile_deinit(&bare);
}

struct error *comparison_add(struct comparison *comparison, enum side which, struct profile *run)
{
    struct comparison_side *side = &comparison->sides[which];
    if (run->facts.differential)
        return error_new("this is a differential already; if its lines have one count each, "
                         "after a name that ends in a number, give --no-differential");
    run->facts.has_samples &= !run->facts.spans; /* calls are counted, not sampled */
    if (comparison->profile.facts.differential)
        TRY(align_facts(&comparison->profile, run));
    if (run->facts.reversed)
        profile_reverse(run);
    align_frames(run, comparison->settings.by_line);

    side->runs++;
    side->samples += run->tree.total.samples;
    side->lost += run->facts.quality[QUALITY_LOST];
    side->units += whole_weight(run) / weights_per_unit(run);
    measure(comparison, run, &side->total, run->tree.total);
    bool suffixed = has_suffixes(run);
    side->has_suffixes |= suffixed;
    if (!comparison->settings.only_noise || run->facts.has_samples)
        (suffixed ? measure_without_suffixes : measure_functions)(comparison, which, run);
    return differential_add(&comparison->profile, which, run);
}

static struct change change_of(const struct comparison *comparison, struct series before,
                               struct series after, enum scrutiny scrutiny)
{
    struct change change = change_between(before, comparison->sides[SIDE_BEFORE].runs, after,
                                          comparison->sides[SIDE_AFTER].runs, scrutiny);
    double one = comparison->settings.normalize ? comparison_whole(comparison, SIDE_AFTER)
                                                : (double)weights_per_unit(&comparison->profile);
    return (struct change){change.before * one, change.after * one,
                           comparison->noise == NOISE_UNKNOWN ? 0 : change.noise * one};
}

enum verdict function_self_verdict(const struct function_change *function)
{
    enum verdict verdict = change_verdict(function->self);
    if (verdict == VERDICT_NEW && function->total.before > 0)
        return VERDICT_GREW;
    return verdict == VERDICT_REMOVED && function->total.after > 0 ? VERDICT_SHRANK : verdict;
}

static int compare_changes(const void *left, const void *right)
{
    const struct function_change *a = left, *b = right;
    return COMPARE(change_size(b->self), change_size(a->self)) ?: slice_compare(a->label, b->label);
}

static void list_changes(struct comparison *comparison, const bool *thread_names)
{
    for (uint32_t id = 0; id < comparison->series.count; id++) {
        const struct function_series *series = &comparison->series.items[id];
        struct function_change function = {
            interner_key(&comparison->labels, id),
            change_of(comparison, series->self[SIDE_BEFORE], series->self[SIDE_AFTER],
                      SCRUTINY_FUNCTION),
            change_of(comparison, series->total[SIDE_BEFORE], series->total[SIDE_AFTER],
                      SCRUTINY_FUNCTION),
        };
        bool is_thread = thread_names[interner_find(&comparison->profile.strings, function.label)];
        if (function.total.before + function.total.after > 0 && !is_thread)
            ARRAY_PUSH(&comparison->functions, function);
        ARRAY_PUSH(&comparison->noise_levels,
                   (struct noise_levels){noise_level(function.self), noise_level(function.total)});
    }
    ARRAY_SORT(&comparison->functions, compare_changes);
}

/* The samples in a side's runs, with an estimate of those that filters removed. */
static long double whole_samples(const struct comparison *comparison, enum side side)
{
    const struct profile *profile = &comparison->profile;
    struct tally left = side == SIDE_BEFORE ? profile->baseline_total : profile->tree.total;
    long double whole = comparison->sides[side].units * weights_per_unit(profile);
    return left.weight ? left.samples * (whole / left.weight) : 0;
}

/* So that a saved differential can still be weighed by samples. */
static void count_runs(struct comparison *comparison)
{
    struct facts *facts = &comparison->profile.facts;
    const struct comparison_side *sides = comparison->sides;
    facts->runs = sides[SIDE_AFTER].runs;
    facts->baseline_runs = sides[SIDE_BEFORE].runs;
    if (!comparison->settings.normalize || !sides[SIDE_BEFORE].units || !sides[SIDE_AFTER].units)
        return;
    long double before = whole_samples(comparison, SIDE_BEFORE);
    long double after = whole_samples(comparison, SIDE_AFTER);
    long double ratio =
        before && after ? before / after : sides[SIDE_BEFORE].units / sides[SIDE_AFTER].units;
    facts->baseline_runs = (double)(facts->runs * ratio);
}

/* Turns each column's sum into the mean of a run. */
static struct error *take_means(struct comparison *comparison)
{
    struct profile *profile = &comparison->profile;
    struct comparison_side *sides = comparison->sides;
    long double totals[SIDE_COUNT] = {profile->baseline_total.weight, profile->tree.total.weight};
    long double mean_units = sides[SIDE_AFTER].units / sides[SIDE_AFTER].runs;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        if (comparison->settings.normalize && sides[side].units > 0)
            totals[side] *= mean_units / sides[side].units;
        else
            totals[side] /= sides[side].runs;
    }
    TRY(differential_resize(profile, totals));
    for (enum side side = 0; side < SIDE_COUNT; side++)
        sides[side].whole =
            (double)(sides[side].units / sides[side].runs * weights_per_unit(profile));

    /* The facts are those of the first run, and some of them are true of no more than that. */
    profile->facts.start = profile->facts.duration = 0;
    memset(profile->facts.quality, 0, sizeof profile->facts.quality);
    long double filtered = mean_units * weights_per_unit(profile) - profile->tree.total.weight;
    profile->facts.quality[QUALITY_FILTERED] = filtered >= 1 ? (uint64_t)roundl(filtered) : 0;
    profile->facts.quality[QUALITY_LOST] = sides[SIDE_BEFORE].lost + sides[SIDE_AFTER].lost;
    return nullptr;
}

struct error *comparison_finish(struct comparison *comparison)
{
    const struct comparison_side *before = &comparison->sides[SIDE_BEFORE];
    const struct comparison_side *after = &comparison->sides[SIDE_AFTER];
    if (before->runs > 1 || after->runs > 1)
        comparison->noise = NOISE_BETWEEN_RUNS;
    else if (comparison->profile.facts.has_samples)
        comparison->noise = NOISE_SAMPLING;

    if (before->has_suffixes != after->has_suffixes)
        drop_suffixes(&comparison->profile);
    count_runs(comparison);
    TRY(take_means(comparison));
    bool *thread_names = align_roots(&comparison->profile);
    comparison->total = change_of(comparison, before->total, after->total, SCRUTINY_TOTAL);
    list_changes(comparison, thread_names);
    free(thread_names);
    return nullptr;
}

struct error *comparison_of_columns(struct comparison *comparison,
                                    const struct profile *differential)
{
    if (comparison->settings.only_noise && !differential->facts.has_samples)
        return nullptr;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        struct profile run;
        differential_extract(&run, differential, side);
        run.facts.quality[QUALITY_FILTERED] = 0; /* it is known for only one column */
        struct error *error = comparison_add(comparison, side, &run);
        profile_deinit(&run);
        TRY(error);
    }
    return comparison_finish(comparison);
}

struct noise_levels comparison_noise_levels(const struct comparison *comparison, struct slice label)
{
    if (!comparison)
        return (struct noise_levels){};
    uint32_t id = interner_find(&comparison->labels, label);
    double of_total = noise_level(comparison->total);
    return id ? comparison->noise_levels.items[id] : (struct noise_levels){of_total, of_total};
}

bool comparison_fails(const struct comparison *comparison)
{
    /* Growth of exactly the limit passes, whichever way the arithmetic rounds. */
    struct change past_limit = {comparison->total.before * (1 + comparison->settings.limit),
                                comparison->total.after};
    return comparison->settings.has_limit && past_limit.after > past_limit.before &&
           change_is_real(past_limit) && change_is_real(comparison->total);
}

size_t comparison_culprits(const struct comparison *comparison,
                           const struct function_change *culprits[MOST_CULPRITS])
{
    double least = (comparison->total.after - comparison->total.before) / 10;
    size_t count = 0;
    for (size_t i = 0; i < comparison->functions.count && count < MOST_CULPRITS; i++) {
        const struct function_change *function = &comparison->functions.items[i];
        double growth = function->self.after - function->self.before;
        if (growth > 0 && (count == 0 || (growth >= least && change_is_real(function->self))))
            culprits[count++] = function;
    }
    return count;
}
