/* cflame-diff: compare two profiles, or two sets of runs. */
#include <math.h>

#include "cmd/command.h"
#include "cmd/options/drawing.h"
#include "cmd/options/shared.h"
#include "cmd/session/compare.h"
#include "cmd/session/open.h"

enum {
    EXIT_OVER_LIMIT = 1
};

static struct error *set_limit([[maybe_unused]] const struct option *option, const char *value,
                               void *field)
{
    char *end;
    double percent = strtod(value, &end);
    if (end == value || (*end && strcmp(end, "%") != 0) || !isfinite(percent) || percent < 0)
        return error_new("'%s' is not a percentage such as 5%%", value);
    struct comparison_settings *settings = field;
    settings->has_limit = true;
    settings->limit = percent / 100;
    return nullptr;
}

static struct error *strip_hex(const struct option *option, [[maybe_unused]] const char *value,
                               void *field)
{
    return option_renaming(option, "0x[0-9a-fA-F]+=0x...", field);
}

static const struct option comparing[] = {
    {"fail-over", 0, "N%", "return 1 if the total grew by more than this, and than the noise",
     set_limit},
    {"normalize", 'n', nullptr, "compare shares: scale BEFORE to the size of AFTER", option_flag,
     offsetof(struct comparison_settings, normalize)},
};

static const struct option tidying[] = {
    {"strip-hex", 's', nullptr, "replace each address in a name with 0x...", strip_hex,
     offsetof(struct pipeline, shaping.renamings)},
};

static const struct option_group comparing_options = OPTION_GROUP("Comparing", comparing);
static const struct option_group tidying_options = OPTION_GROUP("Names", tidying);

int main([[maybe_unused]] int argc, char **argv)
{
    struct comparison_settings settings = {0};
    const struct option_binding options[] = {
        {&comparing_options, &settings}, {&tidying_options}, {&drawing_options}, {nullptr}};
    const struct command command = {
        .name = "cflame-diff",
        .usage = "Usage: cflame-diff [OPTION]... BEFORE AFTER\n"
                 "Compare two profiles. Either may be a directory with a profile for each run,\n"
                 "which lets change be told from the noise between runs.\n",
        .default_output = "-",
        .default_format = "text",
        .failure_status = EXIT_TROUBLE,
        .options = options,
    };

    struct pipeline pipeline;
    bool over_limit = false;
    command_start(&command, argv, &pipeline);
    command_guard_outputs();
    open_choose_output(&pipeline, "diff");
    struct error *error =
        pipeline_compare(&pipeline, settings, &over_limit) ?: open_outputs(&pipeline);
    int status = command_finish(&command, &pipeline, error);
    return over_limit ? EXIT_OVER_LIMIT : status;
}
