/* The options for cutting a recording into windows. */
#include "cmd/options/windows.h"

#include "lib/base/clock.h"
#include "lib/push/request.h"

#define FIELD(name) offsetof(struct window_settings, name)
constexpr uint64_t SHORTEST_WINDOW = 100 * MILLISECOND;

enum {
    CONTINUOUS_FREQUENCY = 99
};

static struct error *set_length(const struct option *option, const char *value, void *field)
{
    TRY(option_duration(option, value, field));
    return *(uint64_t *)field < SHORTEST_WINDOW ? error_new("must be at least 100ms") : nullptr;
}

static const struct option options[] = {
    {"every", 0, "TIME",
     "write and push a profile this often, at 99 Hz; output names take strftime's fields, as in "
     "prof-%Y%m%dT%H%M%S.pb.gz",
     set_length, FIELD(length)},
    {"keep", 0, "N", "delete all but the last N windows that this run wrote", option_number,
     FIELD(keep), .least = 1, .most = INT32_MAX},
    {"spool", 0, "DIR", "where unsent windows wait (default: ~/.local/state/cflame/spool)",
     option_string, FIELD(spool)},
    {"spool-size", 0, "MB", "how much may wait there (default: 64)", option_number,
     FIELD(spool_megabytes), .least = 1, .most = INT32_MAX},
};

const struct option_group window_options = OPTION_GROUP("Continuous profiling", options);

struct error *window_settings_apply(const struct window_settings *windows,
                                    struct recording_settings *recording, struct pipeline *pipeline)
{
    bool pushes = pipeline->push.endpoint.url != nullptr;
    if ((windows->spool || windows->spool_megabytes) && !(windows->length && pushes))
        return error_new("--spool and --spool-size are for --every with --push");
    if (!windows->length)
        return windows->keep ? error_new("--keep is for --every") : nullptr;
    if (recording->live || recording->perf_data || recording->post_process ||
        pipeline->render.svg.open)
        return error_new("--every takes no --live, --open, --perfdata or --post-process");
    if (pushes && windows->length >= PUSH_OLDEST_SECONDS * SECOND)
        return error_new("the server refuses a profile that started an hour ago, so --push needs a "
                         "shorter --every");
    if (windows->keep && pushes && !pipeline->output_paths.count)
        return error_new("--keep is for files, and --push writes none without -o");

    recording->request.frequency = recording->request.frequency ?: CONTINUOUS_FREQUENCY;
    pipeline->default_output = pushes ? nullptr : "flamegraph-%Y%m%dT%H%M%S.svg";
    return nullptr;
}
