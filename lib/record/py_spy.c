/* Recording Python with py-spy, which reads the interpreter's stacks from outside.
 *
 * py-spy writes its counts only as it ends. So when samples are wanted early it runs in shifts, and
 * the time between two shifts goes unwatched; that is measured. It is never asked to launch the
 * command, since it would kill it at the end of a shift.
 *
 * Each delivery is one shift: "# process PID at RATE Hz", and then py-spy's folded stacks
 * without their command lines, since recordings get shared. */
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/base/digits.h"
#include "lib/base/workers.h"
#include "lib/record/descriptor.h"
#include "lib/record/tool.h"

enum {
    PYTHON_FREQUENCY = 100, /* py-spy pauses the program for each sample */
    WATCHED_PER_GAP = 9,    /* a shift lasts this many times as long as the gap before it */
};

#define SHORTEST_SHIFT (250 * MILLISECOND)
#define LONGEST_SHIFT (2 * SECOND)
#define GLANCE (20 * MILLISECOND)

/* One process, and the thread that keeps a py-spy on it. */
struct spy {
    struct py_spy *team;
    pid_t pid;
    struct recorder client; /* what the tool takes for its recorder */
    struct tool tool;
    struct buffer said; /* on standard output, during this shift */
    pthread_t thread;
    bool has_thread, on_shift, ever_attached;
    bool prints_frames;    /* its own, as it fails */
    struct error *failure; /* of the last shift */
    bool lacks_python;     /* that is the failure */
};

struct py_spy {
    struct recorder *recorder;
    ARRAY(struct spy *) spies;
    int dismissal[2];      /* a pipe that is closed to end the shifts */
    atomic_bool released;  /* the workload is no longer held */
    atomic_size_t at_work; /* spies */
    pthread_mutex_t delivery;
};

/* ---- One shift ---- */

static struct error *take_output(struct tool *tool, struct slice bytes,
                                 [[maybe_unused]] struct buffer *out)
{
    struct spy *spy = tool->recorder->state;
    buffer_add(&spy->said, bytes);
    if (!tool->seems_ready)
        tool->seems_ready = slice_find(buffer_slice(&spy->said), SLICE("py-spy> Sampling "));
    return nullptr;
}

/* RUST_BACKTRACE buries the reason for a failure under frames, which come last. */
static bool take_log_line(struct tool *tool, struct slice line)
{
    struct spy *spy = tool->recorder->state;
    spy->prints_frames |= slice_starts_with(line, SLICE("Stack backtrace:"));
    return !spy->prints_frames;
}

static const struct tool_kind py_spy_tool = {
    .name = "py-spy",
    .variable = "PY_SPY",
    .to_install = "Install it with `pip install py-spy`, or from conda-forge",
    .take_output = take_output,
    .take_log_line = take_log_line,
};

/* Root is told only the system's error, unless py-spy finds itself in Docker with cgroups v1. */
static bool was_denied(struct tool *tool)
{
    return tool_said(tool, "Permission Denied") || tool_said(tool, "requires root") ||
           tool_said(tool, "Permission denied") || tool_said(tool, "Operation not permitted");
}

static bool found_no_python(struct tool *tool)
{
    return tool_said(tool, "Failed to find python version") ||
           tool_said(tool, "No python processes");
}

static struct error *explain(struct spy *spy)
{
    struct tool *tool = &spy->tool;
    if (was_denied(tool))
        return error_new("py-spy may not read process %d; use --sudo (in a container, it also "
                         "needs the SYS_PTRACE capability)",
                         spy->pid);
    if (found_no_python(tool))
        return error_new("py-spy found no CPython in process %d%s", spy->pid,
                         spy->client.request->python.subprocesses
                             ? " or its children"
                             : "; if it starts one, use --subprocesses");
    return error_context(tool_failure(tool), "process %d", spy->pid);
}

static struct error *begin_shift(struct spy *spy)
{
    const struct recorder *recorder = spy->team->recorder;
    const struct request *request = recorder->request;
    word_list words = {0};
    words_split(&words, "record --format raw --threads --output /dev/stdout");
    words_add(&words, "--pid=%d", spy->pid);
    words_add(&words, "--rate=%u", recorder->frequency);
    words_split(&words, request->wall_clock ? "--idle" : "");
    words_split(&words, request->python.gil ? "--gil" : "");
    words_split(&words, request->python.subprocesses ? "--subprocesses" : "");
    words_split(&words, request->python.native ? "--native" : "");

    spy->said.size = 0;
    spy->prints_frames = false;
    spy->tool.seems_ready = false;
    spy->client.ended = false;
    struct error *error = tool_start(&spy->tool, &words, &spy->on_shift);
    words_free(&words);
    spy->ever_attached |= spy->on_shift;
    return error || spy->on_shift ? error : explain(spy);
}

/* Of the chain of processes before a thread, `process 12:"python job.py";`, only the last one's id
 * is passed on. A command line may hold anything, so it ends only where a process or a thread
 * starts. */
static void take_processes(struct slice *text, struct buffer *stacks)
{
    if (!slice_starts_with(*text, SLICE("process ")))
        return;
    const char *thread = slice_find(*text, SLICE("\";thread ("));
    struct slice chain = slice_between(text->data, thread ?: slice_end(*text));
    *text = slice_skip(*text, chain.size + 2);
    for (const char *next; (next = slice_find(chain, SLICE("\";process ")));)
        chain = slice_between(next + 2, slice_end(chain));
    slice_strip_prefix(&chain, SLICE("process "));
    struct slice id = slice_take_digits(&chain, 10);
    if (thread)
        buffer_format(stacks, "process %.*s;", SLICE_ARGS(id));
}

/* Passes the stacks on, and takes note of what py-spy says around them. */
static void deliver_shift(struct spy *spy)
{
    struct recorder *recorder = spy->team->recorder;
    struct buffer stacks = {0};
    buffer_format(&stacks, "# process %d at %u Hz\n", spy->pid, recorder->frequency);
    for (struct slice rest = slice_of(buffer_string(&spy->said)); rest.size;) {
        take_processes(&rest, &stacks);
        struct slice line = slice_split(&rest, '\n');
        const char *errors = slice_find(line, SLICE(" Errors: "));
        if (errors && slice_starts_with(line, SLICE("py-spy> ")))
            recorder->lost += strtoull(errors + strlen(" Errors: "), nullptr, 10);
        else if (slice_find(line, SLICE(" behind in sampling")))
            recorder->warning = "py-spy fell behind, so it sampled unevenly; lower --freq";
        else if (line.size && line.data[0] != '\033' && !slice_starts_with(line, SLICE("py-spy> ")))
            buffer_format(&stacks, "%.*s\n", SLICE_ARGS(line));
    }
    pthread_mutex_lock(&spy->team->delivery);
    recorder->client.deliver(recorder->client.context, 0, buffer_slice(&stacks));
    pthread_mutex_unlock(&spy->team->delivery);
    buffer_deinit(&stacks);
}

/* ---- A spy's thread ---- */

/* Returns false if the recording ends first. */
static bool rest_for(const struct spy *spy, uint64_t time)
{
    return !descriptor_wait(spy->team->dismissal[READ_END], time);
}

/* `*accounted` is the time up to which the coverage is known. */
static struct error *work_shift(struct spy *spy, uint64_t *accounted)
{
    struct recorder *recorder = spy->team->recorder;
    uint64_t began = clock_now(), now = began, length = UINT64_MAX;
    uint64_t gap = recorder->delivered_until ? began - *accounted : 0; /* show something soon */
    if (recorder->request->wanted_early)
        length = MIN(MAX(gap * WATCHED_PER_GAP, SHORTEST_SHIFT), LONGEST_SHIFT);
    for (bool goes_on = true; goes_on && now - began < length && !spy->client.ended;) {
        goes_on = rest_for(spy, MIN(length - (now - began), 5 * GLANCE));
        now = clock_now();
    }
    spy->on_shift = false;
    struct error *error = tool_stop(&spy->tool, false);
    deliver_shift(spy);
    recorder->offered += now - *accounted;
    recorder->watched += error ? 0 : now - began;
    recorder->delivered_until = *accounted = now;
    return error;
}

/* A launched command may take a while to become a Python, so a failure is tried again. */
static void work_shifts(struct spy *spy)
{
    uint64_t accounted = clock_now(), pause = 0;
    while (spy->on_shift || (rest_for(spy, pause) && system_process_runs(spy->pid))) {
        struct error *error = spy->on_shift ? nullptr : begin_shift(spy);
        error = error ?: work_shift(spy, &accounted);
        if (error && !system_process_runs(spy->pid) && (spy->ever_attached || spy->failure)) {
            error_free(error); /* it says only that the process has gone */
            break;
        }
        error_free(spy->failure);
        spy->failure = error;
        spy->lacks_python = error && found_no_python(&spy->tool);
        if (error && was_denied(&spy->tool))
            break;
        pause = error ? MIN(2 * pause + GLANCE, LONGEST_SHIFT) : 0;
    }
    spy->team->recorder->offered += clock_now() - accounted;
    if (spy->lacks_python && spy->ever_attached) { /* a script may go on after its Python */
        error_free(spy->failure);
        spy->failure = nullptr;
    }
}

static void *keep_watch(void *argument)
{
    struct spy *spy = argument;
    struct py_spy *team = spy->team;
    while (!team->released && rest_for(spy, GLANCE / 4))
        continue;
    bool delay_passed = true;
    for (uint64_t now = clock_now(), end = now + spy->client.request->delay;
         delay_passed && now < end; now = clock_now())
        delay_passed = rest_for(spy, MIN(end - now, SECOND));

    if (delay_passed)
        work_shifts(spy);
    if (delay_passed && !spy->ever_attached && !spy->failure)
        spy->failure = error_new("the program ended before py-spy could attach to it");
    if (--team->at_work == 0) {
        team->recorder->ended = true;
        team->recorder->client.wake();
    }
    return nullptr;
}

/* ---- The recorder ---- */

static struct error *add_spy(struct py_spy *team)
{
    struct spy *spy = memory_new(1, sizeof *spy);
    const struct recorder *recorder = team->recorder;
    *spy = (struct spy){team, .client = {recorder->request, recorder->sudo, recorder->client, spy}};
    ARRAY_PUSH(&team->spies, spy);
    return tool_init(&spy->tool, &py_spy_tool, &spy->client);
}

static struct error *prepare(struct recorder *recorder)
{
    const struct request *request = recorder->request;
    struct py_spy *team = recorder->state = memory_new(1, sizeof *team);
    *team = (struct py_spy){recorder, .dismissal = {-1, -1}, .delivery = PTHREAD_MUTEX_INITIALIZER};
    if (request->all_cpus || request->event || request->call_graph.unwinding)
        return error_new("py-spy takes no --all-cpus, --event or --call-graph; --native adds the "
                         "frames of extensions");
    recorder->frequency = request->frequency ?: PYTHON_FREQUENCY;
    recorder->leaves_gaps = true;
    recorder->before_exec = system_allow_tracing;
    do
        TRY(add_spy(team));
    while (team->spies.count < request->pids.count);
    static const char *const refused[] = {"-o", "--output", "-f", "--format", "-d",   "--duration",
                                          "-r", "--rate",   "-p", "--pid",    nullptr};
    return tool_refuse_arguments(&team->spies.items[0]->tool, refused,
                                 "use --duration, --freq, --pid or --save-raw");
}

static struct error *start(struct recorder *recorder)
{
    const struct request *request = recorder->request;
    struct py_spy *team = recorder->state;
    TRY(descriptor_pipe(team->dismissal));
    team->released = !request->held;
    team->at_work = team->spies.count;
    for (size_t i = 0; i < team->spies.count; i++) {
        struct spy *spy = team->spies.items[i];
        spy->pid = request->pids.items[i];
        if (request->held && recorder->sudo) /* later, the terminal is the workload's */
            TRY(sudo_authenticate(recorder->sudo));
        if (!request->held)
            TRY(begin_shift(spy));
        if (spy->on_shift && request->delay) { /* that was only to see that it works */
            spy->on_shift = false;
            TRY(tool_stop(&spy->tool, false));
        }
        TRY(worker_start(&spy->thread, keep_watch, spy));
        spy->has_thread = true;
    }
    return nullptr;
}

/* The first flush comes just after the workload's exec, before which there is no Python to find. */
static void flush(struct recorder *recorder)
{
    ((struct py_spy *)recorder->state)->released = true;
}

static struct error *stop(struct recorder *recorder, [[maybe_unused]] bool surprise)
{
    struct py_spy *team = recorder->state;
    descriptor_close(&team->dismissal[WRITE_END]);
    struct error *error = nullptr;
    for (size_t i = 0; i < team->spies.count; i++) {
        struct spy *spy = team->spies.items[i];
        if (spy->has_thread)
            pthread_join(spy->thread, nullptr);
        error = error_first(error, spy->failure);
        spy->failure = nullptr;
        spy->has_thread = false;
    }
    return error;
}

static void deinit(struct recorder *recorder)
{
    struct py_spy *team = recorder->state;
    error_free(stop(recorder, false));
    for (size_t i = 0; i < team->spies.count; i++) {
        tool_deinit(&team->spies.items[i]->tool);
        buffer_deinit(&team->spies.items[i]->said);
        free(team->spies.items[i]);
    }
    descriptor_close(&team->dismissal[READ_END]);
    ARRAY_FREE(&team->spies);
    free(team);
}

const struct recorder_kind py_spy_recorder = {"py-spy", prepare, start, flush, stop, deinit};
