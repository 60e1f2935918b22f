/* The options that say what a report holds. */
#include "cmd/options/shared.h"
#include "cmd/session/pipeline.h"

#define FIELD(name) offsetof(struct pipeline, render.report.name)

static struct error *set_pattern([[maybe_unused]] const struct option *option, const char *value,
                                 void *field)
{
    struct pattern **pattern = field;
    if (*pattern)
        return error_new("give one pattern, such as '%s|%s'", pattern_text(*pattern), value);
    return pattern_new(pattern, slice_of(value), 0);
}

static const struct option options[] = {
    {"top", 0, "N", "show this many rows in each list (default: 15)", option_number, FIELD(top),
     .least = 1, .most = INT32_MAX},
    {"callers", 0, "RE", "show the callers and callees of the functions that match", set_pattern,
     FIELD(callers)},
    {"callees", 0, "RE", nullptr, set_pattern, FIELD(callers)},
    {"stacks", 0, nullptr, "list every stack of every thread", option_flag, FIELD(stacks)},
};

const struct option_group reporting_options =
    OPTION_GROUP("Reports (text, markdown and json)", options);
