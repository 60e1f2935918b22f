/* Per-function totals, checked against a walk of every stack. */
#include "lib/profile/functions.h"

#include <criterion/criterion.h>

#include "tests/support/profiles.h"

/* The weight of the stacks in which `caller` calls `callee`; with no caller, that hold `callee`. */
static uint64_t weight_by_walking(const struct function_table *table, function_id caller,
                                  function_id callee)
{
    const struct node *nodes = table->profile->tree.nodes.items;
    uint64_t weight = 0;
    for (node_id leaf = 1; leaf < table->profile->tree.nodes.count; leaf++) {
        bool found = false;
        for (node_id node = leaf; node; node = nodes[node].parent)
            found |= table->function_of[nodes[node].label] == callee &&
                     (!caller || table->function_of[nodes[nodes[node].parent].label] == caller);
        weight += found ? nodes[leaf].self.weight : 0;
    }
    return weight;
}

static uint64_t weight_in(function_ranking ranking, function_id function)
{
    uint64_t weight = 0;
    for (size_t i = 0; i < ranking.count; i++) {
        cr_assert(i == 0 || ranking.items[i - 1].tally.weight >= ranking.items[i].tally.weight);
        weight += ranking.items[i].function == function ? ranking.items[i].tally.weight : 0;
    }
    return weight;
}

Test(functions, a_stack_counts_once_however_it_recurs)
{
    uint64_t state = 4;
    for (int round = 0; round < 50; round++) {
        struct profile profile;
        struct function_table table;
        profile_init(&profile, (struct profile_detail){0});
        add_random_stacks(&profile, &state, random_below(&state, 40));
        function_table_init(&table, &profile, false);

        bool *subjects = memory_zeroed(table.functions.count, sizeof *subjects);
        for (function_id id = 1; id < table.functions.count; id++)
            subjects[id] = random_below(&state, 3) > 0;
        struct function_calls *calls = function_calls_new(&table, subjects);
        function_ranking by_self = functions_by_self(&table), by_total = functions_by_total(&table);

        uint64_t self = 0;
        for (function_id a = 1; a < table.functions.count; a++) {
            self += weight_in(by_self, a);
            cr_assert_eq(weight_in(by_total, a), weight_by_walking(&table, 0, a));
            for (function_id b = 1; b < table.functions.count; b++) {
                uint64_t expected = weight_by_walking(&table, a, b);
                cr_assert_eq(weight_in(calls[a].callees, b), subjects[a] ? expected : 0);
                cr_assert_eq(weight_in(calls[b].callers, a), subjects[b] ? expected : 0);
            }
        }
        cr_assert_eq(self, profile.tree.total.weight);
        ARRAY_FREE(&by_self);
        ARRAY_FREE(&by_total);
        function_calls_free(&table, calls);
        free(subjects);
        function_table_deinit(&table);
        profile_deinit(&profile);
    }
}

Test(functions, inlined_copies_are_one_function_and_threads_are_none)
{
    struct profile profile;
    profile_init(&profile, (struct profile_detail){0});
    node_id thread = profile_thread_root(&profile, SLICE("read"), 1, 1);
    static const enum frame_kind kinds[] = {FRAME_NATIVE, FRAME_INLINED, FRAME_KERNEL};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct frame frame = {profile_add_string(&profile, SLICE("read")), .kind = kinds[i]};
        profile_add(&profile, profile_child(&profile, thread, profile_add_frame(&profile, frame)),
                    (struct tally){1U << i, 1});
    }

    struct function_table table;
    function_table_init(&table, &profile, false);
    cr_assert_eq(table.functions.count, 3);
    cr_assert_eq(table.functions.items[1].total.weight, 1 + 2);
    cr_assert_eq(table.functions.items[2].total.weight, 4);
    function_table_deinit(&table);
    profile_deinit(&profile);
}
