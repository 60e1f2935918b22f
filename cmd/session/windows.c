/* Cutting a recording into windows. A thread of their own takes, shapes and writes all but the
 * last, so neither a slow disk nor a slow server holds the recording up. */
#include "cmd/session/windows.h"

#include "cmd/message.h"
#include "cmd/session/summary.h"
#include "cmd/session/window_files.h"
#include "lib/base/clock.h"
#include "lib/base/workers.h"
#include "lib/record/signals.h"

constexpr uint64_t UNKNOWN = UINT64_MAX;

enum {
    USUAL_SPOOL_MEGABYTES = 64,
    MOST_NOTES = 32,
};

struct windows {
    struct spectator spectator;
    const struct window_settings *settings;
    struct recording *recording;
    ARRAY(struct window_files) outputs;
    pthread_t thread;

    /* The main thread measures the targets' CPU time as each edge, its appointment, passes. */
    _Atomic uint64_t measured_edge;
    _Atomic uint64_t measured_cpu_time; /* since the recording began, or UNKNOWN */

    /* The thread's, and the main thread's once that has ended: */
    uint64_t clock_offset;  /* the calendar's clock less clock_now() */
    uint64_t from;          /* the start of the open window */
    uint64_t cpu_time;      /* at that time */
    uint64_t recorder_lost; /* by that time */
    struct profile totals;  /* of all windows: their facts, notes and total, but no stacks */
    size_t count, failed;
};

/* ---- One window ---- */

/* Each is shown once, whatever share it starts with. Other figures differ too, hence the bound. */
static void show_new_notes(struct profile *totals, const struct profile *window)
{
    for (size_t i = 0; i < window->notes.count && totals->notes.count < MOST_NOTES; i++) {
        const struct profile_note *note = &window->notes.items[i];
        size_t known = totals->notes.count;
        const char *gist = note->text + strspn(note->text, "<>0123456789.%");
        profile_note(totals, note->verbose, "%s", gist);
        if (totals->notes.count > known)
            (note->verbose ? message_detail : message)(
                "%s%s", gist == note->text ? "" : "in one window, ", note->text);
    }
}

static void add_to_totals(struct profile *totals, const struct profile *window)
{
    profile_add(totals, NODE_ROOT, window->tree.total);
    if (!profile_is_empty(window))
        totals->facts.unit = window->facts.unit;
    totals->facts.wall_clock |= window->facts.wall_clock;
    for (int i = 0; i < QUALITY_COUNT; i++)
        totals->facts.quality[i] += i == QUALITY_CPU_TIME ? 0 : window->facts.quality[i];
}

/* Shows the error, if there is one, and returns whether there was. */
static bool went_wrong(struct error *error)
{
    if (error)
        message_error(error);
    return error != nullptr;
}

static bool write_window(struct windows *windows, struct profile *window)
{
    const struct pipeline *pipeline = windows->recording->pipeline;
    if (went_wrong(shaping_apply(&pipeline->shaping, window)))
        return false;
    bool failed = pipeline->pusher && went_wrong(pusher_push(pipeline->pusher, window));
    for (size_t i = 0; i < windows->outputs.count; i++)
        failed |= went_wrong(window_files_write(&windows->outputs.items[i], pipeline, window));
    return !failed;
}

static void close_window(struct windows *windows, struct profile *window, uint64_t until,
                         uint64_t cpu_time)
{
    const struct recording *recording = windows->recording;
    struct facts *facts = &window->facts;
    recording_describe(recording, window);
    facts->start = windows->from + windows->clock_offset;
    facts->duration = until - windows->from;
    bool knows_cpu_time = cpu_time != UNKNOWN && cpu_time >= windows->cpu_time;
    facts->quality[QUALITY_CPU_TIME] = knows_cpu_time ? cpu_time - windows->cpu_time : 0;
    findings_of(recording, window);
    add_to_totals(&windows->totals, window);

    uint64_t lost = recording->recorder.lost;
    facts->quality[QUALITY_LOST] += lost - windows->recorder_lost;
    windows->recorder_lost = lost;
    windows->from = until;
    windows->cpu_time = cpu_time;
    windows->count++;
    windows->failed += !write_window(windows, window);
    show_new_notes(&windows->totals, window);
}

/* ---- The thread ---- */

/* Windows end at multiples of their length on the calendar's clock, which can be stepped. Smaller
 * changes are only the jitter of reading two clocks. */
static uint64_t next_edge(struct windows *windows)
{
    uint64_t offset = clock_read(CLOCK_REALTIME) - clock_now();
    if (llabs((long long)(offset - windows->clock_offset)) > (long long)(50 * MILLISECOND))
        windows->clock_offset = offset;
    uint64_t length = windows->settings->length;
    return windows->from + length - (windows->from + windows->clock_offset) % length;
}

static void *cut_windows(void *argument)
{
    struct windows *windows = argument;
    struct recording *recording = windows->recording;
    for (bool taken = true; taken;) {
        uint64_t edge = next_edge(windows);
        windows->spectator.appointment = edge;
        signals_wake();
        struct profile window;
        profile_init(&window, recording->pipeline->detail);
        windows->failed += went_wrong(collector_take(&recording->collector, edge, &window, &taken));
        if (taken)
            close_window(windows, &window, edge,
                         windows->measured_edge == edge ? windows->measured_cpu_time : UNKNOWN);
        profile_deinit(&window);
    }
    return nullptr;
}

/* ---- The main thread ---- */

static struct error *begin(struct spectator *spectator, struct recording *recording)
{
    struct windows *windows = (struct windows *)spectator;
    const struct window_settings *settings = windows->settings;
    windows->recording = recording;
    windows->from = recording->span.from;
    uint64_t spool_size = (settings->spool_megabytes ?: USUAL_SPOOL_MEGABYTES) * UINT64_C(1000000);
    if (recording->pipeline->pusher)
        TRY(pusher_start_spool(recording->pipeline->pusher, settings->spool, spool_size));
    TRY(worker_start(&windows->thread, cut_windows, windows));
    recording->collector.is_taken_to_the_end = true;
    return nullptr;
}

static bool follow(struct spectator *spectator, const struct recording *recording)
{
    struct windows *windows = (struct windows *)spectator;
    uint64_t edge = spectator->appointment;
    if (edge == windows->measured_edge || clock_now() < edge || recording->stopped)
        return true;
    struct cpu_time now;
    bool is_on_time = clock_now() - edge < windows->settings->length / 10;
    bool is_known = is_on_time && recording->knows_cpu_time &&
                    system_cpu_time(&recording->request.pids, &now) &&
                    now.total >= recording->cpu_time.total;
    windows->measured_cpu_time = is_known ? now.total - recording->cpu_time.total : UNKNOWN;
    windows->measured_edge = edge;
    return true;
}

static void finish(struct spectator *spectator)
{
    pthread_join(((struct windows *)spectator)->thread, nullptr);
}

/* The collector has been left with the last window. */
static struct error *conclude(struct spectator *spectator, struct recording *recording)
{
    struct windows *windows = (struct windows *)spectator;
    struct profile *last = &recording->collector.profile;
    recording_mark_partial(recording, last);
    /* An edge can pass while the recorder stops, and leave nothing for a last window. */
    if (recording->span.until > windows->from || !windows->count || !profile_is_empty(last) ||
        recording->partial)
        close_window(windows, last, MAX(recording->span.until, windows->from),
                     recording->knows_cpu_time ? recording->cpu_time.total : UNKNOWN);

    recording_add_facts(recording, &windows->totals);
    struct findings findings = findings_of(recording, &windows->totals);
    summary_show(&findings, false);
    if (windows->outputs.count && !windows->failed)
        message("windows written: %zu", windows->count);

    struct pusher *pusher = recording->pipeline->pusher;
    struct error *error = pusher ? pusher_finish_spool(pusher) : nullptr;
    if (!windows->failed)
        return error;
    went_wrong(error);
    return error_new("%zu of %zu windows could not be written", windows->failed, windows->count);
}

struct error *windows_run(const struct window_settings *settings,
                          const struct recording_settings *recording,
                          const struct pipeline *pipeline, struct ending *ending)
{
    for (size_t i = 0; i < pipeline->destinations.count; i++)
        TRY(window_files_check(&pipeline->destinations.items[i]));

    struct windows windows = {
        .spectator = {.begin = begin, .follow = follow, .finish = finish, .conclude = conclude},
        .settings = settings,
    };
    for (size_t i = 0; i < pipeline->destinations.count; i++)
        ARRAY_PUSH(&windows.outputs,
                   (struct window_files){&pipeline->destinations.items[i], settings->keep});
    profile_init(&windows.totals, pipeline->detail);

    struct error *error = recording_run(recording, pipeline, &windows.spectator, ending);

    profile_deinit(&windows.totals);
    for (size_t i = 0; i < windows.outputs.count; i++)
        window_files_deinit(&windows.outputs.items[i]);
    ARRAY_FREE(&windows.outputs);
    return error;
}
