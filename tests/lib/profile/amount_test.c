/* Spelling weights and counts. */
#include <criterion/criterion.h>

#include "lib/base/clock.h"
#include "lib/profile/amount.h"

static struct buffer text;

static void expect_text(const char *expected)
{
    cr_assert_str_eq(buffer_string(&text), expected);
    buffer_deinit(&text);
}

Test(amount, times_have_three_digits_in_a_fitting_unit)
{
    static const struct {
        uint64_t nanoseconds;
        const char *text;
    } cases[] = {
        {0, "0 ns"},
        {1003009, "1.00 ms"},
        {99960 * MICROSECOND, "100 ms"},
        {999700 * MICROSECOND, "1.00 s"},
        {200 * SECOND, "3 min 20 s"},
        {UINT64_MAX, "5124095 h 34 min"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        amount_add_time(&text, cases[i].nanoseconds);
        expect_text(cases[i].text);
    }
}

Test(amount, rounding_never_claims_all_or_nothing)
{
    amount_add_share(&text, 99999, 100000);
    expect_text("99.9%");
    amount_add_share(&text, 1, 100000);
    expect_text("<0.1%");
    amount_add_share(&text, UINT64_MAX, UINT64_MAX);
    expect_text("100%");
}

Test(amount, weights_are_exact_and_carry_their_unit)
{
    struct profile profile;
    profile_init(&profile, (struct profile_detail){0});
    profile.facts.scale = 4;
    amount_add_weight(&text, &profile, 12345670250);
    expect_text("1,234,567.025");
    amount_add_weight(&text, &profile, 5);
    expect_text("0.0005");

    profile.facts = (struct facts){.unit = UNIT_SAMPLES};
    amount_add_weight(&text, &profile, 1);
    expect_text("1 sample");
    profile.facts.unit = UNIT_EVENTS;
    profile_set_fact(&profile, FACT_EVENT, SLICE("cycles"));
    amount_add_weight(&text, &profile, UINT64_MAX);
    expect_text("18,446,744,073,709,551,615 cycles");
    profile_deinit(&profile);
}
