/* Placing samples on a trace's time axis. The expected intervals are model-labelled. */
#include <criterion/criterion.h>

#include "render/trace/schedule.h"
#include "tests/support/profiles.h"

static struct profile profile;
static struct tracks tracks;
static struct schedule schedule;

enum {
    MICROSECOND = 1000 /* the tests' unit, where times are known */
};

static uint64_t tick;

static void start(enum unit unit)
{
    profile_init(&profile, (struct profile_detail){.timeline = true});
    profile.facts.unit = unit;
    tick = unit == UNIT_UNKNOWN ? 1 : MICROSECOND;
}

static void add_moment(const char *stack, uint64_t time, uint64_t weight)
{
    node_id node = add_stack(&profile, stack, weight * tick);
    ARRAY_PUSH(&profile.timeline, (struct moment){time * tick, weight * tick, node});
}

static void make_schedule(void)
{
    expect_success(tracks_init(&tracks, &profile, (struct label_style){0}, true));
    cr_assert_eq(tracks.list.count, 1);
    schedule_init(&schedule, &tracks);
    schedule_track(&schedule, &tracks.list.items[0]);
}

static void finish(void)
{
    schedule_deinit(&schedule);
    tracks_deinit(&tracks);
    profile_deinit(&profile);
}

static void expect_intervals(const char *expected)
{
    make_schedule();
    struct buffer text = {0};
    for (size_t i = 0; i < schedule.intervals.count; i++) {
        struct interval interval = schedule.intervals.items[i];
        buffer_format(&text, "%s%s %g-%g", i ? ", " : "",
                      tracks.labels.entries.items[interval.label].label.data,
                      (double)interval.start / (double)tick, (double)interval.end / (double)tick);
    }
    cr_assert_str_eq(buffer_string(&text), expected);
    buffer_deinit(&text);
    finish();
}

Test(schedule, joins_samples_across_jitter_but_not_across_idle_time)
{
    start(UNIT_NANOSECONDS);
    add_moment("main;a", 1000, 100);
    add_moment("main;a", 1107, 100);
    add_moment("main;b", 1195, 100);
    add_moment("main;b", 2000, 100);
    expect_intervals("main 0-300, a 0-200, b 200-300, main 1000-1100, b 1000-1100");
}

Test(schedule, sets_a_call_apart_from_one_of_its_name_that_has_just_ended)
{
    start(UNIT_NANOSECONDS);
    add_moment("main;a;b", 1000, 100);
    add_moment("main;b", 1100, 100);
    expect_intervals("main 0-200, a 0-100, b 0-100, b 100.125-200");
}

Test(schedule, keeps_every_gap_between_spans)
{
    start(UNIT_NANOSECONDS);
    profile.facts.spans = true;
    add_moment("a", 1000, 100);
    add_moment("a", 1107, 100);
    expect_intervals("a 0-100, a 107-207");
}

Test(schedule, gives_samples_of_other_events_the_time_until_the_next)
{
    start(UNIT_EVENTS);
    add_moment("a", 1000, 7);
    add_moment("a", 1100, 70000);
    add_moment("b", 1190, 7);
    add_moment("c", 9000, 7);
    expect_intervals("a 0-190, b 190-290, c 8000-8100");
}

Test(schedule, follows_the_order_of_input_that_has_no_times)
{
    start(UNIT_UNKNOWN);
    add_moment("main;b", 0, 2);
    add_moment("main;a", 0, 3);
    expect_intervals("main 0-5, b 0-2, a 2-5");
}

Test(schedule, uses_the_tree_when_the_timeline_lacks_some_stacks)
{
    start(UNIT_NANOSECONDS);
    add_moment("main;b", 1000, 2);
    add_stack(&profile, "main;a", 3 * tick);
    expect_intervals("main 0-5, a 0-3, b 3-5");
}

Test(schedule, nests_intervals_and_keeps_all_time)
{
    static const char *const stacks[] = {"a", "a;a", "a;b", "a;b;a", "c;a", "c;b;b"};
    for (uint64_t seed = 0; seed < 50; seed++) {
        uint64_t state = seed, time = 1;
        start(UNIT_NANOSECONDS);
        for (int i = 0; i < 100; i++, time += random_below(&state, 250)) {
            const char *stack = stacks[random_below(&state, COUNT_OF(stacks))];
            add_moment(stack, time, 1 + random_below(&state, 200));
        }
        make_schedule();
        uint64_t ends[3], outermost = 0;
        for (size_t i = 0, depth = 0; i < schedule.intervals.count; i++) {
            struct interval interval = schedule.intervals.items[i];
            while (depth && ends[depth - 1] <= interval.start)
                depth--;
            cr_assert(depth < COUNT_OF(ends) && (depth == 0 || interval.end <= ends[depth - 1]));
            outermost += depth ? 0 : interval.end - interval.start;
            ends[depth++] = interval.end;
        }
        cr_assert_eq(outermost, profile.tree.total.weight);
        finish();
    }
}
