/* What the main thread does while a recording runs: signals, deadlines and regular chores. */
#include "cmd/session/recording.h"

#include <signal.h>

#include "cmd/message.h"
#include "lib/base/clock.h"
#include "lib/profile/amount.h"
#include "lib/record/signals.h"

constexpr uint64_t TICK = 250 * MILLISECOND;
constexpr uint64_t PROGRESS_AFTER = SECOND; /* shorter work ends before anyone wonders */
constexpr uint64_t TERMINATION_PATIENCE = 5 * SECOND;

/* A second Ctrl-C or hangup that comes this soon after the end is an echo of the first. */
constexpr uint64_t SIGNAL_GRACE = SECOND;

enum {
    SAMPLES_A_FLUSH = 50 /* from each core */
};

static bool any_target_runs(const struct recording *recording)
{
    const pid_list *pids = &recording->request.pids;
    for (size_t i = 0; i < pids->count; i++)
        if (system_process_runs(pids->items[i]))
            return true;
    return pids->count == 0; /* the whole machine */
}

static bool spectator_has_terminal(const struct recording *recording)
{
    return recording->spectator && recording->spectator->linger;
}

/* ---- The start and the end of the span ---- */

static void begin_counting(struct recording *recording)
{
    recording->counting = true;
    const struct request *request = &recording->request;
    if (request->all_cpus || recording->workload.ended)
        return;
    bool from_birth = request->held && !request->delay;
    recording->knows_cpu_time = from_birth || system_cpu_time(&request->pids, &recording->cpu_time);
}

static void measure_cpu_time(struct recording *recording)
{
    struct cpu_time before = recording->cpu_time, after = recording->workload.cpu_time;
    if (recording->knows_cpu_time && !recording->workload.ended)
        recording->knows_cpu_time = system_cpu_time(&recording->request.pids, &after);
    /* Less than before, if descendants that were counted then have since been orphaned. */
    recording->knows_cpu_time &= after.total >= before.total;
    recording->cpu_time.total = after.total - before.total;
    recording->cpu_time.kernel = after.kernel - MIN(before.kernel, after.kernel);
}

static void stop_recorder(struct recording *recording, bool surprise)
{
    if (recording->stopped)
        return;
    recording->stopped = true;
    status_line_end(&recording->status_line);
    uint64_t now = clock_now();
    recording->span.until = MAX(recording->span.from, MIN(recording->span.until, now));
    measure_cpu_time(recording);
    recording->partial = recording->choice->recorder->stop(&recording->recorder, surprise);
    collector_end(&recording->collector, recording->span.until);
}

/* A recorder may end by itself when its targets do, and a moment before we hear of that. */
static void check_recorder(struct recording *recording)
{
    bool broken = recording->collector.broken;
    if (recording->stopped || !(recording->recorder.ended || broken))
        return;
    if (!broken && !any_target_runs(recording)) {
        if (!recording->workload.pid)
            stop_recorder(recording, false);
        return;
    }
    stop_recorder(recording, !broken);
    if (!recording->partial && !broken)
        recording->partial =
            error_new("%s stopped by itself, as it does when a program execs a set-uid one",
                      recording->choice->recorder->name);
    if (recording->workload.pid)
        message("the recording has stopped early; the graph will be drawn when %s ends",
                recording->workload.name);
}

/* ---- Chores ---- */

static void flush_recorder(struct recording *recording)
{
    if (recording->choice->recorder->flush)
        recording->choice->recorder->flush(&recording->recorder);
}

static void check_attached_targets(struct recording *recording)
{
    if (!recording->workload.pid && !any_target_runs(recording))
        stop_recorder(recording, false);
}

static void show_status(struct recording *recording)
{
    uint64_t now = clock_now();
    if (spectator_has_terminal(recording) ||
        now - (recording->span.from - recording->request.delay) < PROGRESS_AFTER)
        return;
    struct buffer text = {0};
    if (recording->counting) {
        struct sample_counts counts = collector_counts(&recording->collector);
        buffer_add_string(&text, "cflame: recording for ");
        amount_add_time(&text, now - recording->span.from);
        buffer_add_string(&text, ": ");
        amount_add_count(&text, counts.samples + recording->recorder.samples);
        buffer_add_string(&text, " samples, ");
        amount_add_count(&text, counts.lost + recording->recorder.lost);
        buffer_add_string(&text, " lost");
    } else {
        buffer_add_string(&text, "cflame: waiting for --delay to pass");
    }
    if (!recording->workload.pid)
        buffer_add_string(&text, "; Ctrl-C draws the graph");
    status_line_show(&recording->status_line, buffer_string(&text));
    buffer_deinit(&text);
}

/* They run while the recorder does. */
static const struct chore {
    uint64_t interval;
    void (*run)(struct recording *recording);
} chores[] = {
    /* Often, so that its buffers have room for a hiccup and hold little at the end. */
    {25 * MILLISECOND, flush_recorder},
    {100 * MILLISECOND, check_attached_targets},
    {TICK, show_status},
};

/* Returns when the next one is due. */
static uint64_t do_chores(struct recording *recording, uint64_t now, uint64_t *due)
{
    uint64_t next = now + TICK, least_interval = 0;
    uint64_t appointment = recording->spectator ? recording->spectator->appointment : 0;
    if (appointment) {
        /* At a low rate, waking up is most of what a recording costs. */
        least_interval = MIN(SAMPLES_A_FLUSH * SECOND / recording->recorder.frequency, SECOND);
        next = now + MAX(least_interval, TICK);
        if (appointment > now)
            next = MIN(next, appointment);
        else if (appointment != recording->kept_appointment && !recording->stopped)
            flush_recorder(recording);
        recording->kept_appointment = appointment > now ? 0 : appointment;
    }
    for (size_t i = 0; i < COUNT_OF(chores) && !recording->stopped; i++) {
        if (now >= due[i]) {
            if (due[i])
                chores[i].run(recording);
            due[i] = now + MAX(chores[i].interval, least_interval);
        }
        next = MIN(next, due[i]);
    }
    return next;
}

/* ---- Signals ---- */

static void suspend(struct recording *recording)
{
    recording->was_suspended = true;
    if (spectator_has_terminal(recording)) /* it gives that back, and stops us itself */
        return;
    status_line_hide(&recording->status_line);
    signals_suspend();
}

/* With no workload, signals are meant for cflame. Returns whether one has asked it to end. */
static bool obey_signals(struct recording *recording)
{
    for (int number; (number = signals_next());) {
        if (number == SIGTSTP)
            suspend(recording);
        else if (number != SIGCONT)
            return true;
    }
    return false;
}

/* Ctrl-Z is the workload's to obey or not. When it does stop, we must too, or the shell would wait
 * for ever. */
static void follow_workload(struct recording *recording)
{
    for (int number; (number = signals_next());) {
        if (number == SIGTSTP || number == SIGCONT)
            recording->suspension_asked = number == SIGTSTP;
        signals_relay(number, &recording->workload);
    }
    int stopped_by = workload_poll(&recording->workload);
    if (stopped_by == SIGTSTP || (stopped_by && recording->suspension_asked))
        suspend(recording);
}

/* ---- The loop ---- */

/* Returns whether the recording is over. */
static bool take_events(struct recording *recording, uint64_t now)
{
    if (!recording->counting && now >= recording->span.from)
        begin_counting(recording);
    if (recording->workload.pid)
        follow_workload(recording);
    else if (obey_signals(recording))
        return true;
    if (recording->workload.ended)
        return true;
    recording->timed_out = recording->settings->duration &&
                           now >= recording->span.from + recording->settings->duration;
    if (recording->spectator && !recording->spectator->follow(recording->spectator, recording))
        recording->timed_out = true;
    if (!recording->timed_out)
        check_recorder(recording);
    return recording->timed_out;
}

static void wait_for_profile(struct recording *recording)
{
    for (uint64_t began = clock_now(); !recording->collector.done; signals_wait(TICK))
        if (clock_now() - began > PROGRESS_AFTER)
            message_status("reading debug information to name the frames; Ctrl-C gives up");
}

struct error *recording_loop(struct recording *recording)
{
    struct spectator *spectator = recording->spectator;
    signals_catch();
    if (spectator)
        TRY(spectator->begin(spectator, recording));
    if (recording->workload.pid)
        workload_release(&recording->workload);

    uint64_t due[COUNT_OF(chores)] = {0};
    for (uint64_t now; !take_events(recording, now = clock_now());) {
        uint64_t next = do_chores(recording, now, due);
        if (recording->stopped && !recording->workload.pid)
            break;
        uint64_t edge = recording->counting ? recording->span.until : recording->span.from;
        if (edge > now)
            next = MIN(next, edge);
        signals_wait(next - now);
    }
    if (spectator_has_terminal(recording)) { /* a hangup meanwhile must not lose the graph */
        stop_recorder(recording, false);
        recording->spectator->linger(recording->spectator, recording);
    }
    signals_obey_from(clock_now() + SIGNAL_GRACE);
    stop_recorder(recording, false);
    recording->not_run = workload_exec_error(&recording->workload);
    if (!recording->not_run) /* now, in case the user gives up on the graph */
        recording->not_saved = raw_file_commit(&recording->raw_file);
    wait_for_profile(recording);
    if (spectator)
        spectator->finish(spectator);
    return nullptr;
}

void recording_end_workload(struct recording *recording)
{
    struct workload *workload = &recording->workload;
    if (!workload->released || workload->ended)
        return;
    signals_obey_from(UINT64_MAX);
    workload_signal(workload, SIGTERM);
    workload_signal(workload, SIGCONT); /* or a stopped one would never see it */
    uint64_t deadline = clock_now() + TERMINATION_PATIENCE;
    for (uint64_t now; !workload->ended && (now = clock_now()) < deadline;) {
        signals_wait(MIN(deadline - now, TICK));
        follow_workload(recording);
    }
    if (!workload->ended)
        message("%s (process %d) still runs 5 s after SIGTERM", workload->name, workload->pid);
}
