/* Showing arbitrary bytes as text. */
#include <criterion/criterion.h>

#include "lib/base/text.h"

static void expect_shown(void (*add)(struct buffer *, struct slice), const char *text,
                         const char *expected)
{
    struct buffer shown = {0};
    add(&shown, slice_of(text));
    cr_assert_str_eq(buffer_string(&shown), expected);
    buffer_deinit(&shown);
}

Test(text, each_stray_byte_is_replaced)
{
    expect_shown(text_add_valid, "größe 窯", "größe 窯");
    expect_shown(text_add_valid, "a\xffz", "a\uFFFDz");
    expect_shown(text_add_valid, "cut \xe7\xaa", "cut \uFFFD\uFFFD");
    expect_shown(text_add_valid, "overlong \xc0\xaf", "overlong \uFFFD\uFFFD");
    expect_shown(text_add_valid, "surrogate \xed\xa0\x80", "surrogate \uFFFD\uFFFD\uFFFD");
    expect_shown(text_add_valid, "too high \xf4\x90\x80\x80", "too high \uFFFD\uFFFD\uFFFD\uFFFD");
}

Test(text, a_terminal_gets_no_control_character)
{
    expect_shown(text_add_printable, "\033[2J\a\n窯", "\\033[2J\\007\\012窯");
    expect_shown(text_add_printable, "\xc2\x9bm\r\b", "\\302\\233m\\015\\010");
    const char right_to_left_override[] = {'\xe2', '\x80', '\xae', '\0'};
    expect_shown(text_add_printable, right_to_left_override, "\\342\\200\\256");
}

Test(text, wide_characters_take_two_columns)
{
    struct slice text = SLICE("窯ö");
    cr_assert_eq(text_next(&text).columns, 2);
    cr_assert_eq(text_next(&text).columns, 1);
    cr_assert_eq(text.size, 0);
}

Test(text, a_wide_character_fits_whole_or_not_at_all)
{
    struct slice text = SLICE("a窯窯z");
    cr_assert_eq(text_columns(text), 6);
    cr_assert(slice_equal(text_fitting_start(text, 4), SLICE("a窯")));
    cr_assert(slice_equal(text_fitting_end(text, 4), SLICE("窯z")));
    cr_assert(slice_equal(text_fitting_end(text, 6), text));
    cr_assert_eq(text_fitting_end(text, 0).size, 0);
}
