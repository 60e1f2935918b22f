/* Address ranges. */
#include <criterion/criterion.h>

#include "lib/symbols/range_table.h"

Test(range_table, agrees_with_a_plain_search)
{
    unsigned seed = 1;
    for (unsigned round = 0; round < 200; round++) {
        struct range added[60];
        size_t count = round % COUNT_OF(added);
        unsigned shift = round % 54; /* so that every digit of the sort gets its turn */
        range_table table = {0};
        for (size_t i = 0; i < count; i++) {
            uint64_t start = rand_r(&seed) % 600, end = start + rand_r(&seed) % (i % 9 ? 8 : 200);
            added[i] = (struct range){.start = start << shift, .end = end << shift, .value = i};
            range_table_add(&table, added[i].start, added[i].end, i);
        }
        range_table_sort(&table);

        for (uint64_t step = 0; step < 800; step++) {
            uint64_t address = step << shift;
            const struct range *expected = nullptr, *found = range_table_find(&table, address);
            for (const struct range *range = added; range < added + count; range++)
                if (range->start <= address && address < range->end &&
                    (!expected || range->start >= expected->start))
                    expected = range;
            if (found && expected ? found->value != expected->value : found != expected)
                cr_assert_fail("round %u, step %zu", round, (size_t)step);
        }
        ARRAY_FREE(&table);
    }
}

Test(range_table, twins_start_together_and_hold_the_address)
{
    range_table table = {0};
    range_table_add(&table, 10, 30, 1);
    range_table_add(&table, 5, 30, 2);
    range_table_add(&table, 10, 12, 3);
    range_table_add(&table, 10, 20, 4);
    range_table_sort(&table);
    const struct range *range = range_table_find(&table, 15);
    cr_assert_eq(range->value, 4);
    range = range_table_twin(&table, range, 15);
    cr_assert_eq(range->value, 1);
    cr_assert_null(range_table_twin(&table, range, 15));
    ARRAY_FREE(&table);
}
