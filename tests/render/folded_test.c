/* The folded writer. */
#include <criterion/criterion.h>

#include "tests/support/profiles.h"

Test(folded_writer, sorts_by_stack_where_a_name_is_a_prefix_of_its_sibling)
{
    struct profile profile;
    profile_init(&profile, (struct profile_detail){0});
    add_stack(&profile, "parse_all", 1);
    add_stack(&profile, "parse;lex", 2);
    add_stack(&profile, "parse.cold;abort", 3);
    add_stack(&profile, "parse", 4);
    expect_folded(&profile, "parse 4\nparse.cold;abort 3\nparse;lex 2\nparse_all 1\n");
    profile_deinit(&profile);
}

Test(folded_writer, merges_frames_that_look_the_same)
{
    struct profile profile;
    profile_init(&profile, (struct profile_detail){0});
    add_stack(&profile, "copy", 1);
    struct frame inlined = {.name = profile_add_string(&profile, SLICE("copy")),
                            .kind = FRAME_INLINED};
    node_id node = profile_child(&profile, NODE_ROOT, profile_add_frame(&profile, inlined));
    profile_add(&profile, node, (struct tally){2, 1});
    expect_folded(&profile, "copy 3\n");
    profile_deinit(&profile);
}

Test(folded_writer, writes_both_columns_of_a_differential)
{
    struct profile profile;
    profile_init(&profile, (struct profile_detail){0});
    profile_add_baseline(&profile, add_stack(&profile, "main;kept", 5), (struct tally){7, 1});
    add_stack(&profile, "main;new", 2);
    expect_folded(&profile, "main;kept 7 5\nmain;new 0 2\n");
    profile_deinit(&profile);
}

static void check_sorted_and_whole(const struct profile *profile, const char *folded)
{
    uint64_t sum = 0;
    bool is_sorted = true;
    struct slice previous = SLICE("");
    for (struct slice rest = slice_of(folded); rest.size;) {
        struct slice line = slice_split(&rest, '\n');
        struct slice stack = slice_between(line.data, slice_find_last(line, ' '));
        is_sorted &= slice_compare(previous, stack) < 0;
        sum += strtoull(slice_end(stack), nullptr, 10);
        previous = stack;
    }
    cr_assert(is_sorted);
    cr_assert_eq(sum, profile->tree.total.weight);
}

Test(folded_writer, any_profile_comes_out_strictly_sorted_with_all_its_weight)
{
    for (uint64_t seed = 1; seed <= 200; seed++) {
        struct profile profile;
        profile_init(&profile, (struct profile_detail){0});
        uint64_t state = seed;
        add_random_stacks(&profile, &state, (unsigned)seed * 3);
        char *folded = written_as(&profile, "folded");
        check_sorted_and_whole(&profile, folded);
        free(folded);
        profile_deinit(&profile);
    }
}

Test(folded_writer, threads_share_a_wide_and_deep_tree_without_changing_a_byte)
{
    struct profile profile;
    profile_init(&profile, (struct profile_detail){0});
    uint64_t state = 1;
    add_random_stacks(&profile, &state, 300000);
    node_id node = add_stack(&profile, "a;deep", 1);
    frame_id frame = profile.tree.nodes.items[node].label;
    for (int depth = 1; depth <= 30000; depth++) {
        node = profile_child(&profile, node, frame);
        if (depth % 500 == 0)
            profile_add(&profile, node, (struct tally){1, 1});
    }
    char *folded = written_as(&profile, "folded");
    check_sorted_and_whole(&profile, folded);

    for (unsigned threads = 2; threads <= 4; threads++) {
        struct output output;
        output_init_memory(&output);
        expect_success(
            writer_named("folded")->write(&profile, &(struct render_options){threads}, &output));
        cr_assert(slice_equal(buffer_slice(&output.buffer), slice_of(folded)));
        output_discard(&output);
    }
    free(folded);
    profile_deinit(&profile);
}
