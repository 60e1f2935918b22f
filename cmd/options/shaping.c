/* The options that shape a profile. */
#include "cmd/options/shared.h"
#include "cmd/session/pipeline.h"

#define FIELD(name) offsetof(struct pipeline, name)

static const char *const groupings[] = {
    [GROUP_BY_NAME] = "name",
    [GROUP_BY_PROCESS] = "process",
    [GROUP_BY_THREAD] = "thread",
    [GROUP_BY_NONE] = "none",
    NULL,
};

static const char *const weightings[] = {
    [WEIGH_BY_PERIOD] = "period",
    [WEIGH_BY_SAMPLES] = "samples",
    NULL,
};

static const struct option options[] = {
    {"group-by", 0, "WHAT", "root stacks at their thread's name (default), process, thread or none",
     option_choice, FIELD(detail.group_by), .choices = groupings},
    {"weight", 0, "WHAT", "weigh a stack by its period (default) or by its samples", option_choice,
     FIELD(reading.weighting), .choices = weightings},
    {"fold-recursion", 0, NULL, "show a function that calls itself once", option_flag,
     FIELD(reading.fold_recursion)},
    {"skip-after", 0, "NAME", "leave out the callers of this function; can be repeated",
     option_list, FIELD(reading.skip_after)},
    {"no-inline", 0, NULL, "leave out inlined functions", option_flag,
     FIELD(reading.options.no_inline)},
    {"lines", 0, NULL, "add the file and line to each frame", option_flag,
     FIELD(render.labels.lines)},
};

const struct option_group shaping_options = OPTION_GROUP("Shaping", options);
