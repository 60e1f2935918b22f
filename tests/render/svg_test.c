/* What a graph's header says about a profile. */
#include <criterion/criterion.h>

#include "lib/base/clock.h"
#include "tests/support/profiles.h"

/* 100 samples of 10 ms. */
static void make_recording(struct profile *profile)
{
    profile_init(profile, (struct profile_detail){0});
    profile->facts =
        (struct facts){.unit = UNIT_NANOSECONDS, .has_samples = true, .frequency = 100};
    profile_set_fact(profile, FACT_COMMAND, SLICE("./kiln"));
    profile_set_fact(profile, FACT_EVENT, SLICE("cpu-clock"));
    for (int i = 0; i < 100; i++)
        add_stack(profile, "main", 10 * MILLISECOND);
}

static void expect_drawn(const struct profile *profile, const char *words)
{
    char *graph = written_as(profile, "svg");
    const char *picture = strstr(graph, "<g class=\"still\">");
    cr_expect_not_null(strstr(picture, words), "no '%s' in %s", words, picture);
    free(graph);
}

Test(svg_writer, the_header_says_what_was_recorded)
{
    struct profile profile;
    make_recording(&profile);
    profile.facts.quality[QUALITY_CPU_TIME] = 1020 * MILLISECOND;
    expect_drawn(&profile, ">./kiln<");
    expect_drawn(&profile, "\"faint\">cpu-clock at 100 Hz  ·  100 samples  ·  1.00 s in total  ·  "
                           "98.0% of 1.02 s of CPU time sampled<");
    profile_deinit(&profile);
}

Test(svg_writer, the_header_warns_of_what_is_missing)
{
    struct profile profile;
    make_recording(&profile);
    profile.facts.quality[QUALITY_LOST] = 25;
    profile.facts.quality[QUALITY_CUT_NO_RULE] = 3;
    profile.facts.quality[QUALITY_CPU_TIME] = 2 * SECOND;
    profile_set_fact(&profile, FACT_PARTIAL, SLICE("perf died"));
    expect_drawn(&profile,
                 "\"alarm\">50.0% of 2.00 s of CPU time sampled  ·  25 samples lost (20.0%)  ·  "
                 "3.0% of stacks truncated  ·  partial: perf died<");
    profile_deinit(&profile);
}

Test(svg_writer, an_empty_profile_is_drawn_and_says_so)
{
    struct profile profile;
    profile_init(&profile, (struct profile_detail){0});
    expect_drawn(&profile, "No samples were recorded");
    profile_deinit(&profile);
}
