/* Setting up a recording, and drawing its result. */
#include "cmd/session/recording.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cmd/command.h"
#include "cmd/message.h"
#include "cmd/session/post_process.h"
#include "cmd/session/summary.h"
#include "lib/base/clock.h"
#include "lib/record/descriptor.h"
#include "lib/record/signals.h"

/* ---- Before anything runs ---- */

static struct error *choose_recorder(struct recording *recording)
{
    const char *name = recording->settings->recorder ?: recorders_fall_back(&recording->recorder);
    struct buffer known = {0};
    const struct recorder_choice *choice = recorders;
    for (; choice->recorder && name && strcmp(choice->recorder->name, name) != 0; choice++)
        buffer_format(&known, "%s%s", known.size ? ", " : "", choice->recorder->name);

    struct error *error = nullptr;
    if (choice->recorder)
        recording->choice = choice;
    else
        error = error_new("--recorder: '%s' is not one of: %s", name, buffer_string(&known));
    buffer_deinit(&known);
    return error;
}

static struct error *refuse_command(struct error *error, struct ending *ending)
{
    if (error)
        *ending = (struct ending){error->system_code == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN,
                                  .never_ran = true};
    return error;
}

static struct error *find_targets(struct recording *recording, struct ending *ending)
{
    const string_list *operands = &recording->pipeline->operands;
    for (size_t i = 0; i < operands->count; i++)
        ARRAY_PUSH(&recording->argv, operands->items[i]);
    ARRAY_PUSH(&recording->argv, nullptr);
    if (recording->request.held)
        return refuse_command(workload_check(operands->items[0]), ending);

    const pid_list *pids = &recording->settings->request.pids;
    for (size_t i = 0; i < pids->count; i++) {
        if (!system_process_runs(pids->items[i]))
            return error_new("--pid: no process %d is running", pids->items[i]);
        ARRAY_PUSH(&recording->request.pids, pids->items[i]);
    }
    return nullptr;
}

/* Graphs get shared, so arguments are left out unless they were asked for. */
static char *name_target(const struct recording *recording)
{
    bool whole = recording->settings->show_command;
    const struct request *request = &recording->request;
    struct buffer name = {0};
    if (request->all_cpus)
        buffer_add_string(&name, request->held ? "all CPUs during " : "all CPUs");
    if (request->held && whole)
        words_quote(&name, recording->argv.items);
    else if (request->held)
        buffer_add(&name, slice_base_name(slice_of(recording->argv.items[0])));
    for (size_t i = 0; i < request->pids.count && !request->held; i++) {
        char *program = system_process_name(request->pids.items[i], whole);
        buffer_format(&name, "%s%s (%d)", i ? ", " : "", program ?: "process",
                      request->pids.items[i]);
        free(program);
    }
    return buffer_string(&name);
}

static void deliver(void *context, unsigned source, struct slice bytes)
{
    struct recording *recording = context;
    collector_deliver(&recording->collector, source, bytes);
    raw_file_write(&recording->raw_file, bytes);
}

static void trace(const char *text)
{
    message_detail("%s", text);
}

static struct error *check_raw_path(const struct recording *recording)
{
    const char *path = recording->settings->raw_path;
    for (size_t i = 0; path && i < recording->pipeline->destinations.count; i++)
        if (strcmp(path, recording->pipeline->destinations.items[i].path) == 0)
            return error_new("--save-raw: %s is an output too; give each its own name", path);
    return nullptr;
}

static struct error *prepare(struct recording *recording, struct ending *ending)
{
    const struct recording_settings *settings = recording->settings;
    struct request *request = &recording->request;
    *request = settings->request;
    request->pids = (pid_list){0};
    request->held = recording->pipeline->operands.count > 0;
    request->saved = settings->raw_path != nullptr;
    request->wanted_early = recording->spectator != nullptr;
    request->arguments = settings->recorder_arguments.items;
    request->argument_count = settings->recorder_arguments.count;
    TRY(check_raw_path(recording));
    TRY(find_targets(recording, ending));
    request->program = recording->argv.items[0];
    recording->target = name_target(recording);

    recording->recorder.request = request;
    recording->recorder.client = (struct recorder_client){deliver, signals_wake, trace, recording};
    if (settings->sudo_flags && geteuid() != 0) {
        TRY(sudo_init(&recording->sudo, settings->sudo_flags));
        recording->recorder.sudo = &recording->sudo;
    }
    TRY(choose_recorder(recording));
    return recording->choice->recorder->prepare(&recording->recorder);
}

static struct error *start(struct recording *recording)
{
    const struct recording_settings *settings = recording->settings;
    if (recording->request.held) {
        struct workload_setup exceptions = {
            &recording->recorder.environment,
            recording->spectator ? recording->spectator->streams : nullptr,
            recording->recorder.before_exec,
        };
        TRY(workload_hold(&recording->workload, recording->argv.items, exceptions));
        ARRAY_PUSH(&recording->request.pids, recording->workload.pid);
    }
    descriptor_fill_standard();
    command_guard_outputs();
    TRY(signals_init(recording->request.held));
    TRY(status_line_init(&recording->status_line));
    if (settings->raw_path)
        TRY(raw_file_open(&recording->raw_file, settings->raw_path, settings->compression_level));

    struct collector_setup setup = {&recording->pipeline->reading.options,
                                    recording->pipeline->detail,
                                    recording->workload.pid,
                                    recording->recorder.sudo,
                                    &recording->request,
                                    recording->pipeline->shaping.lines,
                                    recording->spectator && recording->spectator->wants_whole};
    TRY(collector_init(&recording->collector, recording->choice->collector, &setup));
    TRY(recording->choice->recorder->start(&recording->recorder));

    struct span *span = &recording->span;
    span->from = clock_now() + recording->request.delay;
    span->until = settings->duration ? span->from + settings->duration : UINT64_MAX;
    return collector_begin(&recording->collector, *span);
}

/* ---- After the loop ---- */

void recording_describe(const struct recording *recording, struct profile *profile)
{
    profile_set_fact(profile, FACT_COMMAND, slice_of(recording->target));
    profile_set_fact(profile, FACT_RECORDER, slice_of(recording->choice->recorder->name));
    profile->facts.frequency = profile->facts.frequency ?: recording->recorder.frequency;
}

/* Only the first line: the recorder's own words can hold paths and arguments. */
void recording_mark_partial(const struct recording *recording, struct profile *profile)
{
    if (!recording->partial)
        return;
    struct slice reason = slice_of(recording->partial->message);
    profile_set_fact(profile, FACT_PARTIAL, slice_split(&reason, '\n'));
}

void recording_add_facts(const struct recording *recording, struct profile *profile)
{
    struct facts *facts = &profile->facts;
    recording_describe(recording, profile);
    recording_mark_partial(recording, profile);
    facts->start = clock_read(CLOCK_REALTIME) - clock_now() + recording->span.from;
    facts->duration = recording->span.until - recording->span.from;
    facts->quality[QUALITY_LOST] += recording->recorder.lost;
    if (recording->knows_cpu_time)
        facts->quality[QUALITY_CPU_TIME] = recording->cpu_time.total;
}

static struct error *draw(struct recording *recording)
{
    struct collector *collector = &recording->collector;
    struct error *error = collector->failure;
    recording->partial = error_first(collector->bad_input, recording->partial);
    collector->failure = collector->bad_input = nullptr;
    if (!error && recording->spectator && recording->spectator->conclude) {
        error = recording->spectator->conclude(recording->spectator, recording);
    } else if (!error) {
        recording_add_facts(recording, &collector->profile);
        struct findings findings = findings_of(recording, &collector->profile);
        error = post_process_and_write(recording->pipeline, recording->settings->post_process,
                                       &collector->profile);
        summary_show(&findings, error == nullptr);
    }
    return error_first(error, recording->not_saved);
}

static struct ending ending_of(const struct recording *recording)
{
    int status = recording->workload.status;
    if (!recording->workload.ended)
        return (struct ending){recording->partial ? EXIT_OWN_FAILURE : EXIT_SUCCESS};
    if (!WIFSIGNALED(status))
        return (struct ending){WEXITSTATUS(status)};
    return (struct ending){EXIT_BY_SIGNAL + WTERMSIG(status),
                           .interrupted = WTERMSIG(status) == SIGINT};
}

static struct error *record(struct recording *recording, struct ending *ending)
{
    TRY(prepare(recording, ending));
    TRY(start(recording));
    TRY(recording_loop(recording));
    TRY(refuse_command(recording->not_run, ending));
    struct error *error = draw(recording);
    *ending = ending_of(recording);
    recording_end_workload(recording);
    return error;
}

static void recording_deinit(struct recording *recording)
{
    workload_deinit(&recording->workload);
    if (recording->collector.kind)
        collector_end(&recording->collector, UINT64_MAX); /* so that no delivery waits for room */
    if (recording->choice)
        recording->choice->recorder->deinit(&recording->recorder);
    collector_deinit(&recording->collector);
    status_line_deinit(&recording->status_line);
    signals_deinit();
    raw_file_deinit(&recording->raw_file);
    sudo_deinit(&recording->sudo);
    error_free(recording->partial);
    words_free(&recording->recorder.environment);
    ARRAY_FREE(&recording->request.pids);
    ARRAY_FREE(&recording->argv);
    free(recording->target);
}

struct error *recording_run(const struct recording_settings *settings,
                            const struct pipeline *pipeline, struct spectator *spectator,
                            struct ending *ending)
{
    struct recording recording = {settings, pipeline, spectator};
    struct error *error = record(&recording, ending);
    recording_deinit(&recording);
    return error;
}
