/* The options that shape a profile. */
#include "cmd/options/shared.h"
#include "cmd/session/pipeline.h"

#define FIELD(name) offsetof(struct pipeline, name)

static const char *const groupings[] = {
    [GROUP_BY_NAME] = "name",
    [GROUP_BY_PROCESS] = "process",
    [GROUP_BY_THREAD] = "thread",
    [GROUP_BY_NONE] = "none",
    nullptr,
};

static const char *const weightings[] = {
    [WEIGH_BY_PERIOD] = "period",
    [WEIGH_BY_SAMPLES] = "samples",
    nullptr,
};

/* A pattern_list. The option's `constant` has the pattern's flags. */
static struct error *add_pattern(const struct option *option, const char *value, void *field)
{
    struct pattern *pattern;
    TRY(pattern_new(&pattern, slice_of(value), (unsigned)option->constant));
    ARRAY_PUSH((pattern_list *)field, pattern);
    return nullptr;
}

/* The last '=' divides, since a pattern has more need of one than a name has. */
struct error *option_renaming([[maybe_unused]] const struct option *option, const char *value,
                              void *field)
{
    const char *equals = strrchr(value, '=');
    if (!equals || equals == value)
        return error_new("'%s' is not PATTERN=TEXT, such as 'worker-\\d+=worker'", value);
    struct renaming renaming = {.replacement = equals + 1};
    TRY(pattern_new(&renaming.pattern, slice_between(value, equals), 0));
    ARRAY_PUSH((renaming_list *)field, renaming);
    return nullptr;
}

static struct error *set_window(const struct option *option, const char *value, void *field)
{
    const char *dots = strstr(value, "..");
    if (!dots)
        return error_new("'%s' is not FROM..TO, such as 2..5, 500ms.. or ..1m", value);
    struct time_window window = {0, UINT64_MAX};
    char *from = memory_format("%.*s", (int)(dots - value), value);
    struct error *error = *from ? option_duration(option, from, &window.from) : nullptr;
    free(from);
    TRY(error);
    if (dots[2])
        TRY(option_duration(option, dots + 2, &window.to));
    if (window.to <= window.from)
        return error_new("'%s' does not end after it starts", value);
    *(struct time_window *)field = window;
    return nullptr;
}

constexpr int EXACT_NAME = PATTERN_LITERAL | PATTERN_WHOLE;

static const struct option options[] = {
    {"weight", 0, "WHAT", "weigh a stack by its period (default) or by its samples", option_choice,
     FIELD(shaping.weighting), .choices = weightings},
    {"time", 0, "FROM..TO", "keep this span, in seconds from the first sample", set_window,
     FIELD(shaping.window)},
    {"thread", 0, "RE", "keep the threads whose name matches, or that have this id", add_pattern,
     FIELD(shaping.threads)},
    {"group-by", 0, "WHAT", "root stacks at their thread's name (default), process, thread or none",
     option_choice, FIELD(detail.group_by), .choices = groupings},
    {"no-inline", 0, nullptr, "leave out inlined functions", option_flag,
     FIELD(reading.options.no_inline)},
    {"lines", 0, nullptr, "add the file and line to each frame", option_flag,
     FIELD(render.labels.lines)},
    {"rename", 0, "RE=TEXT", "replace each match in a name; $1 is the first group", option_renaming,
     FIELD(shaping.renamings)},
    {"focus", 0, "RE", "keep the stacks that have a matching frame", add_pattern,
     FIELD(shaping.focus)},
    {"ignore", 0, "RE", "drop the stacks that have a matching frame", add_pattern,
     FIELD(shaping.ignore)},
    {"root-at", 0, "RE", "start stacks at their outermost match, and drop those with none",
     add_pattern, FIELD(shaping.root_at)},
    {"base", 0, "NAME", "start stacks at their innermost NAME, and drop those with none",
     add_pattern, FIELD(shaping.base), .constant = EXACT_NAME},
    {"skip-after", 0, "NAME", "start stacks at their innermost NAME, and keep those with none",
     add_pattern, FIELD(shaping.skip_after), .constant = EXACT_NAME},
    {"hide", 0, "RE", "remove matching frames; their time goes to their callers", add_pattern,
     FIELD(shaping.hide)},
    {"fold-recursion", 0, nullptr, "show a function that calls itself once", option_flag,
     FIELD(shaping.fold_recursion)},
    {"reverse", 0, nullptr, "merge stacks from the running function back to its callers",
     option_flag, FIELD(shaping.reverse)},
};

const struct option_group shaping_options = OPTION_GROUP("Shaping, in the order applied", options);
