/* Properties of shaping, on seeded random profiles with a baseline and a timeline. */
#include "cmd/session/shape.h"

#include <criterion/criterion.h>

#include "lib/profile/copy.h"
#include "lib/profile/transform.h"
#include "tests/support/profiles.h"

enum {
    ROUNDS = 300,
    FIRST_TIME = 1000,
    TIME_SPAN = 100,
};

static void make_profile(struct profile *profile, uint64_t *state, bool differential)
{
    profile_init(profile, (struct profile_detail){.timeline = true});
    add_random_stacks(profile, state, 1 + random_below(state, 40));
    for (node_id node = 1; node < profile->tree.nodes.count; node++) {
        uint64_t weight = profile->tree.nodes.items[node].self.weight;
        if (weight)
            ARRAY_PUSH(&profile->timeline,
                       (struct moment){FIRST_TIME + random_below(state, TIME_SPAN), weight, node});
        if (differential && random_below(state, 3) == 0)
            profile_add_baseline(profile, node, (struct tally){1 + random_below(state, 50), 1});
    }
}

static struct pattern *random_pattern(uint64_t *state)
{
    static const char *const texts[] = {"^a$", "cold", "^b|T", "ö", "absent", "."};
    struct pattern *pattern;
    expect_success(pattern_new(&pattern, slice_of(texts[random_below(state, COUNT_OF(texts))]), 0));
    return pattern;
}

static struct shaping random_shaping(uint64_t *state, bool has_window)
{
    struct shaping shaping = {.fold_recursion = random_below(state, 2)};
    shaping.reverse = random_below(state, 2);
    pattern_list *lists[] = {&shaping.threads, &shaping.focus, &shaping.ignore,
                             &shaping.root_at, &shaping.base,  &shaping.skip_after,
                             &shaping.hide};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (random_below(state, 4) == 0)
            ARRAY_PUSH(lists[i], random_pattern(state));
    if (random_below(state, 3) == 0)
        ARRAY_PUSH(&shaping.renamings,
                   (struct renaming){random_pattern(state), random_below(state, 2) ? "a" : ""});
    if (has_window)
        shaping.window = (struct time_window){random_below(state, TIME_SPAN / 2), TIME_SPAN / 2};
    return shaping;
}

/* The totals match the nodes, the timeline matches the tree, and every leaf has a stack. */
static void expect_sound(const struct profile *profile)
{
    uint64_t *timed = memory_zeroed(profile->tree.nodes.count, sizeof *timed);
    for (size_t i = 0; i < profile->timeline.count; i++)
        timed[profile->timeline.items[i].node] += profile->timeline.items[i].weight;
    struct tally total = {0}, baseline = {0};
    for (node_id id = 0; id < profile->tree.nodes.count; id++) {
        const struct node *node = &profile->tree.nodes.items[id];
        tally_add(&total, node->self);
        tally_add(&baseline, profile_baseline(profile, id));
        cr_assert_eq(timed[id], node->self.weight);
        cr_assert(id == NODE_ROOT || node->first_child || node->self.weight ||
                  profile_baseline(profile, id).weight);
    }
    cr_assert_eq(total.weight, profile->tree.total.weight);
    cr_assert_eq(total.samples, profile->tree.total.samples);
    cr_assert_eq(baseline.weight, profile->baseline_total.weight);
    free(timed);
}

Test(shape, keeps_or_accounts_for_all_weight)
{
    uint64_t state = 1;
    for (int round = 0; round < ROUNDS; round++) {
        struct profile profile;
        make_profile(&profile, &state, round % 2);
        struct shaping shaping = random_shaping(&state, round % 4 == 0);
        uint64_t weight = profile.tree.total.weight, baseline = profile.baseline_total.weight;

        expect_success(shaping_apply(&shaping, &profile));
        expect_sound(&profile);
        cr_assert_eq(profile.tree.total.weight + profile.facts.quality[QUALITY_FILTERED], weight);
        if (!shaping_filters(&shaping)) {
            cr_assert_eq(profile.tree.total.weight, weight);
            cr_assert_eq(profile.baseline_total.weight, baseline);
        }
        shaping_deinit(&shaping);
        profile_deinit(&profile);
    }
}

Test(shape, reversing_twice_changes_nothing)
{
    uint64_t state = 2;
    for (int round = 0; round < ROUNDS; round++) {
        struct profile profile;
        make_profile(&profile, &state, round % 2);
        char *original = written_as(&profile, "folded");
        profile_reverse(&profile);
        expect_sound(&profile);
        profile_reverse(&profile);
        expect_folded(&profile, original);
        cr_assert_not(profile.facts.reversed);
        free(original);
        profile_deinit(&profile);
    }
}

Test(shape, focus_and_ignore_divide_a_profile_between_them)
{
    uint64_t state = 3;
    for (int round = 0; round < ROUNDS; round++) {
        struct profile whole, focused, rest;
        make_profile(&whole, &state, true);
        profile_copy(&focused, &whole);
        profile_copy(&rest, &whole);
        struct shaping focus = {0};
        ARRAY_PUSH(&focus.focus, random_pattern(&state));
        expect_success(shaping_apply(&focus, &focused));
        expect_success(shaping_apply(&(struct shaping){.ignore = focus.focus}, &rest));

        cr_assert_eq(focused.tree.total.weight + rest.tree.total.weight, whole.tree.total.weight);
        cr_assert_eq(focused.baseline_total.weight + rest.baseline_total.weight,
                     whole.baseline_total.weight);
        shaping_deinit(&focus);
        profile_deinit(&whole);
        profile_deinit(&focused);
        profile_deinit(&rest);
    }
}

Test(shape, a_window_cuts_blocked_time_at_its_edges)
{
    struct profile profile;
    profile_init(&profile, (struct profile_detail){.timeline = true});
    profile.facts.unit = UNIT_NANOSECONDS;
    node_id running = add_stack(&profile, "wait", 1);
    node_id blocked = profile_child(&profile, running, profile_add_marker(&profile, FRAME_OFF_CPU));
    profile_add(&profile, blocked, (struct tally){100, 0});
    profile.facts.quality[QUALITY_OFF_CPU] = 100;
    ARRAY_PUSH(&profile.timeline, (struct moment){FIRST_TIME, 1, running});
    ARRAY_PUSH(&profile.timeline, (struct moment){FIRST_TIME + 10, 100, blocked});

    expect_success(shaping_apply(&(struct shaping){.window = {30, 70}}, &profile));
    expect_folded(&profile, "wait;[off-cpu] 40\n");
    cr_assert_eq(profile.facts.quality[QUALITY_OFF_CPU], 40);
    cr_assert_eq(profile.timeline.items[0].time, FIRST_TIME + 30);
    profile_deinit(&profile);
}
