/* The live screen. It has a thread of its own, so a slow terminal never holds the recording up. */
#include "cmd/session/live.h"

#include <unistd.h>

#include "cmd/session/live_feed.h"
#include "cmd/session/live_output.h"
#include "cmd/session/viewing.h"
#include "lib/base/workers.h"
#include "lib/record/signals.h"
#include "render/terminal/screen.h"

struct live {
    struct spectator spectator;
    struct live_output output;
    struct live_feed feed;
    struct viewing viewing;
    struct buffer shown_output;
    bool shows_output; /* at the last update */
    pthread_t thread;
    atomic_bool asked_to_close, closed, quit;

    pthread_mutex_t lock;
    struct live_status status; /* as far as the main thread knows it */
};

/* ---- The screen's thread ---- */

static bool update(void *context, struct explorer *explorer)
{
    struct live *live = context;
    pthread_mutex_lock(&live->lock);
    explorer->status = live->status;
    pthread_mutex_unlock(&live->lock);
    live_feed_deliver(&live->feed, explorer);
    bool is_being_read = live->shows_output && (explorer->output_scroll || explorer->frozen);
    live->shows_output = explorer->view == VIEW_OUTPUT;
    if (live->shows_output && !is_being_read) {
        live_output_copy(&live->output, &live->shown_output);
        explorer->output = buffer_slice(&live->shown_output);
    }
    return !live->asked_to_close;
}

static void *show(void *argument)
{
    struct live *live = argument;
    bool quit = viewing_run(&live->viewing);
    screen_close();
    live_feed_dismiss(&live->feed);
    live_output_pass_on(&live->output);
    live->quit = quit;
    live->closed = true;
    signals_wake();
    return nullptr;
}

/* ---- The main thread ---- */

static struct error *begin(struct spectator *spectator, struct recording *recording)
{
    struct live *live = (struct live *)spectator;
    struct explorer_settings settings = viewing_settings(recording->pipeline);
    settings.title = settings.title ?: recording->target;
    settings.is_live = true;
    settings.has_output = recording->request.held;
    live->status.state = recording->request.delay ? LIVE_WAITING : LIVE_RUNNING;
    live->viewing = (struct viewing){recording->pipeline, .update = update, .context = live,
                                     .patience = 2 * REFRESH_INTERVAL};
    explorer_init(&live->viewing.explorer, settings);

    /* Here, where signals are not blocked, so that a background job stops until it is wanted. */
    screen_open(live->output.streams[STDERR_FILENO] ?: -1);
    struct error *error = live_output_begin(&live->output);
    error = error ?: live_feed_begin(&live->feed, recording);
    error = error ?: worker_start(&live->thread, show, live);
    if (error) {
        screen_close();
        collector_end(&recording->collector, UINT64_MAX);
        live_feed_dismiss(&live->feed);
        live_feed_finish(&live->feed);
        explorer_deinit(&live->viewing.explorer);
    }
    return error;
}

static struct live_status status_of(const struct recording *recording)
{
    uint64_t now = recording->stopped ? recording->span.until : clock_now();
    struct live_status status = {recording->counting ? LIVE_RUNNING : LIVE_WAITING,
                                 .elapsed = now - MIN(recording->span.from, now)};
    if (recording->partial || recording->collector.broken) {
        struct slice reason = slice_of(recording->partial ? recording->partial->message
                                                          : "the samples cannot be read");
        reason = slice_split(&reason, '\n');
        status.state = LIVE_FAILED;
        snprintf(status.detail, sizeof status.detail, "%.*s", SLICE_ARGS(reason));
    } else if (recording->stopped) {
        status.state = LIVE_EXITED;
        char *end = recording->workload.ended ? child_describe_end(recording->workload.status)
                                              : memory_copy_string("has ended");
        snprintf(status.detail, sizeof status.detail, "it %s; q writes the outputs", end);
        free(end);
    }
    return status;
}

static bool follow(struct spectator *spectator, const struct recording *recording)
{
    struct live *live = (struct live *)spectator;
    struct live_status status = status_of(recording);
    pthread_mutex_lock(&live->lock);
    bool changed = status.state != live->status.state;
    live->status = status;
    pthread_mutex_unlock(&live->lock);
    if (changed)
        screen_wake();
    return !live->quit;
}

static void linger(struct spectator *spectator, const struct recording *recording)
{
    struct live *live = (struct live *)spectator;
    follow(spectator, recording);
    live->asked_to_close = recording->timed_out;
    screen_wake();
    while (!live->closed)
        signals_wait(SECOND);
    pthread_join(live->thread, nullptr);
    explorer_deinit(&live->viewing.explorer);
}

static void finish(struct spectator *spectator)
{
    live_feed_finish(&((struct live *)spectator)->feed);
}

static struct error *record(struct live *live, const struct recording_settings *settings,
                            const struct pipeline *pipeline, struct ending *ending)
{
    struct error *error = live_output_init(&live->output);
    live->spectator = (struct spectator){live->output.streams, begin, follow, linger, finish,
                                         .wants_whole = true};
    error = error ?: recording_run(settings, pipeline, &live->spectator, ending);
    live_output_deinit(&live->output);
    return error;
}

struct error *live_run(const struct recording_settings *settings, const struct pipeline *pipeline,
                       struct ending *ending)
{
    struct live live = {.feed.lock = PTHREAD_MUTEX_INITIALIZER, .lock = PTHREAD_MUTEX_INITIALIZER};
    struct error *error = viewing_find_terminal() ?: record(&live, settings, pipeline, ending);
    buffer_deinit(&live.shown_output);
    screen_deinit();
    return error;
}
