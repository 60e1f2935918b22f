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

Test(folded_writer, any_profile_comes_out_strictly_sorted_with_all_its_weight)
{
    for (uint64_t seed = 1; seed <= 200; seed++) {
        struct profile profile;
        profile_init(&profile, (struct profile_detail){0});
        uint64_t state = seed;
        add_random_stacks(&profile, &state, (unsigned)seed * 3);
        char *folded = written_as(&profile, "folded");

        uint64_t sum = 0;
        struct slice previous = SLICE("");
        for (struct slice rest = slice_of(folded); rest.size;) {
            struct slice line = slice_split(&rest, '\n');
            struct slice stack = slice_between(line.data, slice_find_last(line, ' '));
            cr_assert_lt(slice_compare(previous, stack), 0, "seed %d", (int)seed);
            sum += strtoull(slice_end(stack), nullptr, 10);
            previous = stack;
        }
        cr_assert_eq(sum, profile.tree.total.weight);
        free(folded);
        profile_deinit(&profile);
    }
}
