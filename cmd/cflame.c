/* cflame: record a program and draw its flame graph. */
#include <signal.h>

#include "cmd/command.h"
#include "cmd/options/drawing.h"
#include "cmd/options/pushing.h"
#include "cmd/session/live.h"
#include "cmd/session/post_process.h"
#include "cmd/session/recording.h"
#include "cmd/session/windows.h"

static struct recording_settings settings;
static struct window_settings windows;

static const struct command command = {
    .name = "cflame",
    .usage = "Usage: cflame [OPTION]... [--] COMMAND [ARGUMENT]...\n"
             "       cflame [OPTION]... --pid PID[,PID]...\n"
             "Profile a command, or running processes, and draw flamegraph.svg.\n",
    .default_output = "flamegraph.svg",
    .default_format = "svg",
    .failure_status = EXIT_OWN_FAILURE,
    .operand_ends_options = true,
    .options = (const struct option_binding[]){{&recording_options, &settings},
                                               {&python_options, &settings},
                                               {&window_options, &windows},
                                               {&pushing_options},
                                               {&drawing_options},
                                               {nullptr}},
};

static struct error *draw_perf_data(const struct pipeline *pipeline)
{
    command_guard_outputs();
    struct profile profile;
    profile_init(&profile, pipeline->detail);
    struct error *error = read_files(&pipeline->reading, &settings.perf_data, 1, &profile);
    if (!error && profile_is_empty(&profile))
        error = error_new("%s has no samples", settings.perf_data);
    error = error ?: post_process_and_write(pipeline, settings.post_process, &profile);
    profile_deinit(&profile);
    return error;
}

static struct error *run(struct pipeline *pipeline, struct ending *ending)
{
    TRY(recording_settings_check(&settings, &pipeline->operands));
    pipeline->reading.options.wall_clock = settings.request.wall_clock;
    TRY(window_settings_apply(&windows, &settings, pipeline));
    TRY(pipeline_prepare(pipeline));
    TRY(post_process_check(pipeline, settings.post_process));
    if (settings.perf_data)
        return draw_perf_data(pipeline);
    if (windows.length)
        return windows_run(&windows, &settings, pipeline, ending);
    return settings.live ? live_run(&settings, pipeline, ending)
                         : recording_run(&settings, pipeline, nullptr, ending);
}

int main([[maybe_unused]] int argc, char **argv)
{
    struct pipeline pipeline;
    command_start(&command, argv, &pipeline);
    struct ending ending = {0};
    int status = command_finish(&command, &pipeline, run(&pipeline, &ending));
    recording_settings_deinit(&settings);
    if (status != EXIT_SUCCESS && !ending.never_ran)
        return status;
    if (ending.interrupted) { /* a shell's loop stops only for a child that SIGINT killed */
        signal(SIGINT, SIG_DFL);
        raise(SIGINT);
    }
    return ending.status;
}
