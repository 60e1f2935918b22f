/* Building and merging profiles. */
#include <criterion/criterion.h>

#include "lib/profile/merge.h"
#include "tests/support/profiles.h"

static struct profile first, second;

static void set_up(void)
{
    profile_init(&first, (struct profile_detail){0});
    profile_init(&second, (struct profile_detail){0});
}

static void tear_down(void)
{
    profile_deinit(&first);
    profile_deinit(&second);
}

TestSuite(profile, .init = set_up, .fini = tear_down);

static void add_threads(struct profile *profile, enum grouping group_by)
{
    profile->detail.group_by = group_by;
    for (int32_t tid = 7; tid <= 8; tid++)
        profile_add(profile, profile_thread_root(profile, SLICE("rx;tx 1"), 7, tid),
                    (struct tally){1, 1});
}

Test(profile, threads_are_grouped_as_asked)
{
    add_threads(&first, GROUP_BY_NAME);
    add_threads(&first, GROUP_BY_PROCESS);
    add_threads(&first, GROUP_BY_THREAD);
    expect_folded(&first, "rx:tx_1 2\nrx:tx_1-7 2\nrx:tx_1-7/7 1\nrx:tx_1-7/8 1\n");
}

Test(profile, a_total_past_64_bits_is_refused)
{
    add_stack(&first, "a", UINT64_MAX);
    expect_success(profile_check(&first));
    add_stack(&second, "b", 1);
    expect_failure(profile_merge(&first, &second), "limit of 2^64 - 1");
}

Test(profile, merging_reconciles_decimal_scales)
{
    add_stack(&first, "main;bake", 2);
    second.facts.scale = 2;
    add_stack(&second, "main;bake", 25);
    expect_success(profile_merge(&first, &second));
    expect_folded(&first, "main;bake 2.25\n");
}

Test(profile, merging_refuses_different_units)
{
    add_stack(&first, "a", 1);
    add_stack(&second, "a", 1);
    first.facts.unit = UNIT_NANOSECONDS;
    second.facts.unit = UNIT_EVENTS;
    profile_set_fact(&second, FACT_EVENT, SLICE("page-faults"));
    expect_failure(profile_merge(&first, &second), "page-faults to weights in nanoseconds");
}

static uint64_t add_recording(struct profile *sum, uint64_t weight, uint64_t cpu_time)
{
    struct profile part;
    profile_init(&part, (struct profile_detail){0});
    if (weight)
        add_stack(&part, "a", weight);
    part.facts.duration = 100;
    part.facts.quality[QUALITY_CPU_TIME] = cpu_time;
    expect_success(profile_merge_recording(sum, &part));
    profile_deinit(&part);
    return sum->facts.quality[QUALITY_CPU_TIME];
}

Test(profile, cpu_time_is_known_only_if_every_busy_recording_states_it)
{
    cr_assert_eq(add_recording(&first, 0, 1), 1);
    cr_assert_eq(add_recording(&first, 10, 20), 21);
    cr_assert_eq(add_recording(&first, 0, 0), 21);
    cr_assert_eq(add_recording(&first, 10, 30), 51);
    cr_assert_eq(add_recording(&first, 10, 0), 0);
    cr_assert_eq(add_recording(&first, 0, 1), 0);
    cr_assert_eq(add_recording(&first, 10, 20), 0);
}

Test(profile, merging_parts_in_any_split_equals_building_the_whole)
{
    uint64_t whole_state = 1, part_state = 1;
    for (unsigned size = 0; size < 60; size++) {
        add_random_stacks(&first, &whole_state, size);
        struct profile part;
        profile_init(&part, (struct profile_detail){0});
        add_random_stacks(&part, &part_state, size);
        expect_success(profile_merge(&second, &part));
        profile_deinit(&part);
    }
    char *expected = written_as(&first, "folded");
    cr_assert_gt(strlen(expected), 10000);
    expect_folded(&second, expected);
    free(expected);
}

Test(profile, the_deepest_stack_needs_no_recursion)
{
    struct frame frame = {.name = profile_add_string(&first, SLICE("f"))};
    node_id node = NODE_ROOT;
    for (int depth = 0; depth < MOST_FRAMES; depth++)
        node = profile_child(&first, node, profile_add_frame(&first, frame));
    profile_add(&first, node, (struct tally){1, 1});
    char *folded = written_as(&first, "folded");
    cr_assert_eq(strlen(folded), 2 * MOST_FRAMES + 2);
    free(folded);
}

/* So many nodes would take 128 GiB, so the tree only claims to have them. */
Test(profile, the_node_past_the_limit_is_refused)
{
    struct profile profile;
    profile_init(&profile, (struct profile_detail){0});
    profile.tree.nodes.count = UINT32_MAX;
    cr_assert_eq(profile_child(&profile, NODE_ROOT, 1), NODE_ROOT);
    expect_failure(profile_check(&profile), "limit of 2^32 - 1 nodes");
    profile_deinit(&profile);
}
