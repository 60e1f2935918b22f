/* Comparing runs, and the noise model. */
#include "lib/profile/comparison.h"

#include <criterion/criterion.h>

#include "tests/support/profiles.h"

static void add_random_run(struct comparison *comparison, enum side side, uint64_t seed)
{
    struct profile run;
    profile_init(&run, (struct profile_detail){0});
    run.facts.has_samples = true;
    add_random_stacks(&run, &seed, 1 + random_below(&seed, 60));
    expect_success(comparison_add(comparison, side, &run));
    profile_deinit(&run);
}

Test(comparison, a_profile_differs_from_itself_by_zero)
{
    for (unsigned round = 0; round < 120; round++) {
        struct comparison comparison;
        comparison_init(&comparison,
                        (struct comparison_settings){.normalize = round % 2, .has_limit = true});
        for (enum side side = 0; side < SIDE_COUNT; side++)
            for (unsigned run = 0; run <= round % 3; run++)
                add_random_run(&comparison, side, round * 10 + run);
        expect_success(comparison_finish(&comparison));

        cr_assert_not(comparison_fails(&comparison));
        cr_assert_gt(comparison.functions.count, 0);
        for (size_t i = 0; i < comparison.functions.count; i++) {
            cr_assert_eq(change_verdict(comparison.functions.items[i].self), VERDICT_SAME);
            cr_assert_eq(change_verdict(comparison.functions.items[i].total), VERDICT_SAME);
        }
        const struct profile *profile = &comparison.profile;
        for (node_id node = 0; node < profile->tree.nodes.count; node++)
            cr_assert_eq(profile_baseline(profile, node).weight,
                         profile->tree.nodes.items[node].self.weight);
        comparison_deinit(&comparison);
    }
}

Test(comparison, normalising_makes_the_totals_equal_and_loses_no_stack)
{
    for (unsigned round = 0; round < 100; round++) {
        struct comparison comparison;
        comparison_init(&comparison, (struct comparison_settings){.normalize = true});
        add_random_run(&comparison, SIDE_BEFORE, round);
        add_random_run(&comparison, SIDE_AFTER, round + 1000);
        expect_success(comparison_finish(&comparison));

        const struct profile *profile = &comparison.profile;
        cr_assert_eq(profile->baseline_total.weight, profile->tree.total.weight);
        for (node_id node = 0; node < profile->tree.nodes.count; node++)
            cr_assert_eq(profile_baseline(profile, node).weight > 0,
                         profile_baseline(profile, node).samples > 0);
        comparison_deinit(&comparison);
    }
}

/* Twelve uniform numbers add up to a nearly normal one, with a variance of 1. */
static struct series normal_runs(uint64_t *state, unsigned runs, double mean, double deviation)
{
    struct series series = {0};
    while (runs--) {
        double sum = -6;
        for (int i = 0; i < 12; i++)
            sum += random_below(state, 1 << 20) / (double)(1 << 20);
        series_add(&series, mean + deviation * sum, 0);
    }
    return series;
}

Test(comparison, chance_passes_the_noise_about_one_time_in_twenty)
{
    static const struct {
        unsigned runs_before, runs_after;
        double deviation_after;
    } cases[] = {{5, 5, 10}, {8, 8, 30}, {40, 6, 20}, {5, 1, 10}, {1, 12, 10}};
    uint64_t state = 5;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        unsigned alarms = 0, before = cases[i].runs_before, after = cases[i].runs_after;
        for (int trial = 0; trial < 4000; trial++) {
            struct series first = normal_runs(&state, before, 1000, 10);
            struct series second = normal_runs(&state, after, 1000, cases[i].deviation_after);
            alarms += change_is_real(change_between(first, before, second, after, SCRUTINY_TOTAL));
        }
        cr_assert(alarms > 140 && alarms < 260, "case %zu: %u alarms in 4000", i, alarms);
    }
}
