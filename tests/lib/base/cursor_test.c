/* The bounded binary cursor. */
#include <criterion/criterion.h>

#include "lib/base/buffer.h"
#include "lib/base/cursor.h"

Test(cursor, an_overrun_gives_zero_and_stays)
{
    struct cursor cursor = cursor_over(SLICE("\x01\x02\x03"));
    cr_assert_eq(cursor_number(&cursor, 2), 0x201);
    cr_assert_not(cursor.overrun);
    cr_assert_eq(cursor_u32(&cursor), 0);
    cr_assert_eq(cursor_u8(&cursor), 0);
    cr_assert(cursor.overrun);
}

Test(cursor, a_count_that_wraps_around_is_an_overrun)
{
    struct cursor cursor = cursor_over(SLICE("12345678"));
    cr_assert_eq(cursor_array(&cursor, (UINT64_C(1) << 61) + 1, 8).size, 0);
    cr_assert(cursor.overrun);
}

Test(cursor, a_string_needs_its_end)
{
    struct cursor cursor = cursor_over(SLICE("one\0two"));
    cr_assert(slice_equal(cursor_string(&cursor), SLICE("one")) && !cursor.overrun);
    cr_assert(cursor_string(&cursor).size == 0 && cursor.overrun);
}

Test(cursor, varints_of_every_length_come_back)
{
    struct buffer bytes = {0};
    for (int shift = 0; shift < 64; shift++)
        buffer_add_varint(&bytes, UINT64_MAX >> shift);
    struct cursor cursor = cursor_over(buffer_slice(&bytes));
    for (int shift = 0; shift < 64; shift++)
        cr_assert_eq(cursor_varint(&cursor), UINT64_MAX >> shift);
    cr_assert(cursor.rest.size == 0 && !cursor.overrun);
    buffer_deinit(&bytes);
}
