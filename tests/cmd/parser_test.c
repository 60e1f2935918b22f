/* Parsing command lines. */
#include <criterion/criterion.h>

#include "cmd/options/parser.h"
#include "lib/base/clock.h"
#include "tests/support/profiles.h"

static struct settings {
    bool all, own_n;
    unsigned count;
    const char *sudo;
    uint64_t wait;
} settings;

#define FIELD(name) offsetof(struct settings, name)

static struct error *set_level(const struct option *option, const char *value, void *field)
{
    return option_number(option, value ?: "1", field);
}

static const struct option own[] = {{nullptr, 'n', nullptr, "", option_flag, FIELD(own_n)}};
static const struct option shared[] = {
    {"all", 'a', nullptr, "", option_flag, FIELD(all)},
    {"number", 'n', "N", "", option_number, FIELD(count), .least = 1, .most = 9},
    {"count", 'c', "N", "", option_number, FIELD(count), .least = 1, .most = 9},
    {"sudo", 0, "[FLAGS]", "", option_string, FIELD(sudo)},
    {"level", 'z', "[N]", "", set_level, FIELD(count), .least = 1, .most = 9},
    {"wait", 0, "TIME", "", option_duration, FIELD(wait)},
    {"cmd", 0, "TEXT", nullptr, option_refused, .instead = "use --count"},
};

static struct parser parser;
static string_list operands;

static void set_up(void)
{
    static const struct option_group groups[] = {OPTION_GROUP("", own), OPTION_GROUP("", shared)};
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        ARRAY_PUSH(&parser.bindings, (struct option_binding){&groups[i], &settings});
}

TestSuite(parser, .init = set_up);

#define PARSE(...) parser_run(&parser, (char *[]){__VA_ARGS__, nullptr}, &operands)

Test(parser, values_may_be_attached_or_follow)
{
    expect_success(PARSE("-ac3", "file", "--wait", "1.5m", "-", "--", "-a"));
    cr_assert(settings.all && settings.count == 3 && settings.wait == 90 * SECOND);
    cr_assert_eq(operands.count, 3);
    cr_assert_str_eq(operands.items[2], "-a");
}

Test(parser, an_optional_value_must_be_attached)
{
    expect_success(PARSE("--sudo", "make"));
    cr_assert(!settings.sudo && operands.count == 1);
    expect_success(PARSE("--sudo=-E"));
    cr_assert_str_eq(settings.sudo, "-E");
}

Test(parser, an_optional_number_may_follow)
{
    expect_success(PARSE("-z", "3"));
    cr_assert_eq(settings.count, 3);
    expect_success(PARSE("--level", "4"));
    cr_assert(settings.count == 4 && operands.count == 0);
    expect_success(PARSE("-z", "7z", "--sudo", "5", "-z"));
    cr_assert(settings.count == 1 && !settings.sudo && operands.count == 2);
}

Test(parser, a_command_keeps_its_own_options)
{
    parser.operand_ends_options = true;
    expect_success(PARSE("ls", "-a", "--"));
    cr_assert(!settings.all && operands.count == 3);
}

Test(parser, the_earlier_group_wins_a_spelling)
{
    expect_success(PARSE("-n", "--number=4"));
    cr_assert(settings.own_n && settings.count == 4);
}

Test(parser, mistakes_are_named)
{
    expect_failure(PARSE("--al"), "unknown option --al");
    expect_failure(PARSE("--all=1"), "--all: takes no value");
    expect_failure(PARSE("-c"), "-c: needs a value (N)");
    expect_failure(PARSE("--count", "10"), "'10' is not a whole number from 1 to 9");
    expect_failure(PARSE("--wait", "-1"), "'-1' is not a length of time");
    expect_failure(PARSE("--wait", "nan"), "'nan' is not a length of time");
    expect_failure(PARSE("--cmd"), "--cmd: not available; use --count");
}
