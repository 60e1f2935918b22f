/* The terminal viewer, with no terminal. */
#include <criterion/criterion.h>

#include "lib/base/text.h"
#include "lib/profile/copy.h"
#include "render/terminal/explorer.h"
#include "render/terminal/ink.h"
#include "tests/support/profiles.h"

#define TICK (250 * MILLISECOND)

static void press(struct explorer *explorer, const char *keys)
{
    for (; *keys; keys++)
        explorer_handle(explorer, (struct event){*keys});
}

/* Returns the screen's text, for the caller to free. */
static char *screen_of(struct explorer *explorer, int width, int height)
{
    struct canvas canvas = {0};
    canvas_clear(&canvas, width, height);
    explorer_draw(explorer, &canvas);
    struct buffer text = {0};
    for (int i = 0; i < height; i++) {
        struct slice row = buffer_slice(&canvas.rows.items[i].text);
        cr_assert_eq((int)text_columns(row), canvas.rows.items[i].columns);
        cr_assert_leq((int)text_columns(row), width);
        buffer_format(&text, "%.*s\n", SLICE_ARGS(row));
    }
    canvas_deinit(&canvas);
    return buffer_string(&text);
}

static void add_copy(struct explorer *explorer, const struct profile *profile, uint64_t time)
{
    struct profile copy;
    profile_copy(&copy, profile);
    explorer_add(explorer, &copy, time);
    profile_deinit(&copy);
}

/* One explorer follows every batch, and is frozen for a while. The other is given only those that
 * should show, and looks at them once. */
static void compare_with_counting_at_once(const char *keys, bool only_recent, uint64_t seed)
{
    struct explorer following, afresh;
    explorer_init(&following, (struct explorer_settings){"", .is_live = true});
    explorer_init(&afresh, following.settings);
    const uint64_t ticks = 3 * RECENT_TIME / TICK;
    for (uint64_t tick = 1; tick <= ticks; tick++) {
        struct profile batch;
        profile_init(&batch, (struct profile_detail){0});
        add_random_stacks(&batch, &seed, random_below(&seed, 20));
        add_stack(&batch, "a;b", 1);
        add_copy(&following, &batch, tick * TICK);
        if (!only_recent || tick * TICK + RECENT_TIME > ticks * TICK)
            add_copy(&afresh, &batch, ticks * TICK);
        profile_deinit(&batch);
        if (tick == 1)
            press(&following, only_recent ? "w/a\n" : "/a\n");
        press(&following, tick == 1 ? keys : tick == 5 || tick == 30 ? "z" : "");
        free(screen_of(&following, 100, 30));
    }
    press(&afresh, only_recent ? "w/a\n" : "/a\n");
    press(&afresh, keys);

    char *actual = screen_of(&following, 100, 30), *expected = screen_of(&afresh, 100, 30);
    cr_assert_str_eq(actual, expected);
    free(actual);
    free(expected);
    explorer_deinit(&following);
    explorer_deinit(&afresh);
}

Test(explorer, counting_in_and_out_equals_counting_at_once)
{
    const char *const views[] = {"", "\t", "\t\t"};
    for (uint64_t seed = 1; seed <= 5; seed++)
        for (size_t view = 0; view < COUNT_OF(views); view++)
            for (int only_recent = 0; only_recent < 2; only_recent++)
                compare_with_counting_at_once(views[view], only_recent, seed);
}

Test(explorer, any_keys_at_any_size_stay_on_the_canvas)
{
    static const char keys[] = "hjklhjklfbgG\n\n\t\033\177/#nNc12orzwx?a\xe6";
    uint64_t seed = 7;
    struct explorer explorer;
    explorer_init(&explorer, (struct explorer_settings){"日本\033", .is_live = true, true});
    explorer.output = SLICE("one\ttwo\r\033[1mthree\033[\n\n日本語");
    for (uint64_t step = 0; step < 20000; step++) {
        struct event event = {(uint8_t)keys[random_below(&seed, sizeof keys - 1)],
                              (int)random_below(&seed, 130), (int)random_below(&seed, 20)};
        if (random_below(&seed, 4) == 0)
            event.key = WHEEL_UP + (int)random_below(&seed, 4);
        explorer_handle(&explorer, event);
        if (step % 3 == 0)
            free(screen_of(&explorer, 1 + (int)random_below(&seed, 130),
                           1 + (int)random_below(&seed, 20)));
        if (step % 20 != 19)
            continue;
        struct profile batch;
        profile_init(&batch, (struct profile_detail){0});
        add_random_stacks(&batch, &seed, random_below(&seed, 30));
        explorer_add(&explorer, &batch, step * TICK / 4);
        profile_deinit(&batch);
        explorer_export(&explorer, &batch);
        profile_deinit(&batch);
    }
    explorer_deinit(&explorer);
}

Test(explorer, recursion_counts_once_in_the_table_and_the_search)
{
    struct explorer explorer;
    struct profile profile;
    explorer_init(&explorer, (struct explorer_settings){""});
    profile_init(&profile, (struct profile_detail){0});
    add_stack(&profile, "main;walk;walk;walk", 3);
    add_stack(&profile, "main", 1);
    explorer_add(&explorer, &profile, 0);
    press(&explorer, "/walk\n");
    char *flame = screen_of(&explorer, 60, 20);
    cr_assert(strstr(flame, "/walk  75.0%"), "%s", flame);
    press(&explorer, "\t");
    char *top = screen_of(&explorer, 60, 20);
    cr_assert(strstr(top, "75.0%   75.0%  walk"), "%s", top);
    free(flame);
    free(top);
    profile_deinit(&profile);
    explorer_deinit(&explorer);
}

Test(ink, kinds_of_code_keep_their_hues_in_few_colours)
{
    cr_assert_eq(indexed_colour(0xff875f), 209);
    cr_assert_eq(indexed_colour(0x808080), 244);
    for (int step = 2; step <= 10; step++) { /* every shrinkage has red < green < blue */
        int cube = indexed_colour(colour_of_change(-step / 10.0)) - 16;
        cr_assert(cube / 36 < cube / 6 % 6 && cube / 6 % 6 < cube % 6, "step %d", step);
    }
    cr_assert_eq(basic_colour(LABEL_COLOUR), 0);
    cr_assert_eq(basic_colour(family_swatch(FAMILY_OWN)), 9);
    cr_assert_eq(basic_colour(family_swatch(FAMILY_JIT)), 10);
    cr_assert_eq(basic_colour(family_swatch(FAMILY_LIBRARY)), 11);
    cr_assert_eq(basic_colour(family_swatch(FAMILY_KERNEL)), 12);
    cr_assert_eq(basic_colour(family_swatch(FAMILY_UNKNOWN)), 7);
}
