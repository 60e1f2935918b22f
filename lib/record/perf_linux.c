/* Recording with Linux's perf, which writes its binary stream to a pipe.
 *
 * perf always attaches, even to our own workload: when it starts a command itself, it changes the
 * command's output, environment and signals. Nothing is probed beforehand. The best command line is
 * tried first, and whatever this perf or this kernel turns down is then left out. */
#include <linux/capability.h>
#include <sys/resource.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/base/workers.h"
#include "lib/format/perf_trimmer.h"
#include "lib/record/injection_linux.h"
#include "lib/record/perf_maps_linux.h"
#include "lib/record/perf_plan.h"
#include "lib/record/perf_trouble_linux.h"
#include "lib/record/proc_linux.h"

enum {
    SWITCH_STACK_SIZE = 32768, /* context switches can come far faster than samples */
};

enum extra {
    EXTRA_NO_BPF,
    EXTRA_CONTROL,
    EXTRA_BUILD_IDS,
    EXTRA_NO_SYNTHESIS,
    EXTRA_USER_CHAINS,
    EXTRA_COUNT,
};

/* The options that some versions lack, each with the first that has it. */
static const char *const extras[EXTRA_COUNT] = {
    [EXTRA_NO_BPF] = "no-bpf-event",         /* 5.1; saves a second at exit */
    [EXTRA_CONTROL] = "control=fd:0,2",      /* 5.9; sudo passes on no other descriptors */
    [EXTRA_BUILD_IDS] = "buildid-mmap",      /* 5.12; exposes a binary that was replaced */
    [EXTRA_NO_SYNTHESIS] = "synth=no",       /* 5.16; a held workload's maps are only ours */
    [EXTRA_USER_CHAINS] = "user-callchains", /* 5.3 */
};

struct perf {
    struct tool tool;
    struct perf_trimmer trimmer;
    struct perf_plan plan;
    bool lacks[EXTRA_COUNT];
    bool maps_checked;
    bool prints_usage; /* which would bury the complaint before it */
};

static struct error *take_output(struct tool *tool, struct slice bytes, struct buffer *out)
{
    struct perf *perf = tool->recorder->state;
    const struct request *request = tool->recorder->request;
    TRY(perf_trimmer_feed(&perf->trimmer, bytes, out));
    tool->seems_ready |= perf->trimmer.ready;
    if (!perf->maps_checked && tool->seems_ready && perf->trimmer.events.attributes.count &&
        !request->held) {
        for (size_t i = 0; i < request->pids.count; i++)
            perf_add_missing_maps(out, perf->trimmer.events.attributes.items,
                                  request->pids.items[i]);
        perf->maps_checked = true;
    }
    return nullptr;
}

/* These are about perf's own names for kernel frames, which cflame does not use. Among its last
 * words they would pass for the cause of its end. */
static bool is_about_kallsyms(struct slice line)
{
    return slice_starts_with(line, SLICE("Couldn't record kernel reference relocation symbol")) ||
           slice_starts_with(line, SLICE("Symbol resolution may be skewed")) ||
           slice_starts_with(line, SLICE("Check /proc/kallsyms permission"));
}

static bool take_log_line(struct tool *tool, struct slice line)
{
    struct perf *perf = tool->recorder->state;
    /* Before 6.0 the stream does not say when recording begins, but only then is a ping answered.
     */
    bool acknowledged = slice_equal(line, SLICE("ack"));
    tool->seems_ready |= acknowledged;
    tool->signed_off |= slice_starts_with(line, SLICE("[ perf record: Captured and wrote"));
    if (slice_starts_with(line, SLICE("Failure to open event "))) /* newer versions carry on */
        tool->recorder->warning =
            "perf could not open one of the events, and recorded only the others; -v shows which";
    perf->prints_usage |= slice_starts_with(slice_trim(line), SLICE("Usage: perf"));
    return !acknowledged && !perf->prints_usage && !is_about_kallsyms(line);
}

static const struct tool_kind perf_tool = {
    .name = "perf",
    .variable = "PERF",
    .to_install = "Debian: sudo apt-get install linux-perf. Ubuntu: sudo apt-get install "
                  "linux-tools-$(uname -r). Fedora: sudo dnf install perf",
    .stop_command = "stop\n",
    .patience = 5 * SECOND,
    .take_output = take_output,
    .take_log_line = take_log_line,
};

/* Runs between fork and exec. */
static void raise_limits(void)
{
    static const int resources[] = {RLIMIT_MEMLOCK, RLIMIT_NOFILE};
    for (size_t i = 0; i < COUNT_OF(resources); i++) {
        struct rlimit limit;
        getrlimit(resources[i], &limit);
        limit.rlim_cur = limit.rlim_max;
        setrlimit(resources[i], &limit);
    }
    system_hurry();
}

/* ---- The command line ---- */

static bool has_capability(int capability)
{
    return proc_status_number(getpid(), "CapEff", 16) >> capability & 1;
}

static bool may_sample_kernel(const struct recorder *recorder, const char *program)
{
    return recorder->sudo || has_capability(CAP_PERFMON) || has_capability(CAP_SYS_ADMIN) ||
           proc_kernel_setting("perf_event_paranoid", 2) < 2 ||
           getxattr(program, "security.capability", nullptr, 0) > 0;
}

static struct perf_machine survey_machine(const struct recorder *recorder)
{
    struct perf_machine machine = {
        .cpus = (unsigned)sysconf(_SC_NPROCESSORS_ONLN),
        .lockable = UINT64_MAX,
        .page_size = (uint64_t)sysconf(_SC_PAGESIZE),
        .top_frequency = (unsigned)proc_kernel_setting("perf_event_max_sample_rate", INT32_MAX),
    };
    machine.usable_cpus = recorder->request->held ? workers_available() : machine.cpus;
    struct rlimit limit;
    getrlimit(RLIMIT_MEMLOCK, &limit);
    if (!recorder->sudo && !has_capability(CAP_IPC_LOCK) && limit.rlim_max != RLIM_INFINITY)
        machine.lockable =
            limit.rlim_max +
            machine.cpus * ((uint64_t)proc_kernel_setting("perf_event_mlock_kb", 0) << 10);
    return machine;
}

static void add_events(const struct recorder *recorder, word_list *words)
{
    const struct request *request = recorder->request;
    if (!request->wall_clock) {
        /* A clock rather than cycles: every machine has one, and its weights are time. */
        const char *clock = request->all_cpus ? "cpu-clock:I" : "cpu-clock"; /* I: not when idle */
        words_add(words, "--event=%s", request->event ?: clock);
        words_add(words, "--freq=%u", recorder->frequency);
        return;
    }
    words_add(words, "--event=cpu-clock/freq=%u/", recorder->frequency);
    words_add(words, "--switch-events");
    if (recorder->user_only) /* switches happen in the kernel */
        return;
    if (recorder->stack_size > SWITCH_STACK_SIZE && !request->call_graph.stack_size)
        words_add(words, "--event=context-switches/period=1,call-graph=dwarf,stack-size=%d/",
                  SWITCH_STACK_SIZE);
    else
        words_add(words, "--event=context-switches/period=1/");
}

static void add_target(const struct request *request, word_list *words)
{
    struct buffer pids = {0};
    for (size_t i = 0; i < request->pids.count; i++)
        buffer_format(&pids, "%s%d", i ? "," : "--pid=", request->pids.items[i]);
    words_add(words, "%s", request->all_cpus ? "--all-cpus" : buffer_string(&pids));
    buffer_deinit(&pids);
}

static void add_arguments(const struct recorder *recorder, word_list *words)
{
    const struct perf *perf = recorder->state;
    const struct request *request = recorder->request;
    words_split(words, "record --output=- --clockid=monotonic");
    add_target(request, words);
    add_events(recorder, words);
    if (recorder->stack_size)
        words_add(words, "--call-graph=dwarf,%u", recorder->stack_size);
    else
        words_add(words, "--call-graph=fp");
    words_add(words, "--mmap-pages=%uK", (unsigned)(perf->plan.ring_size >> 10));

    const bool unwanted[EXTRA_COUNT] = {
        [EXTRA_NO_SYNTHESIS] = !request->held || request->all_cpus || request->saved,
        [EXTRA_USER_CHAINS] = !recorder->user_only,
    };
    for (int extra = 0; extra < EXTRA_COUNT; extra++)
        if (!unwanted[extra] && !perf->lacks[extra])
            words_add(words, "--%s", extras[extra]);
}

/* ---- The recorder ---- */

static struct error *prepare(struct recorder *recorder)
{
    const struct request *request = recorder->request;
    struct perf *perf = recorder->state = memory_zeroed(1, sizeof *perf);
    perf_trimmer_init(&perf->trimmer);
    TRY(tool_init(&perf->tool, &perf_tool, recorder));
    static const char *const refused[] = {"-o", "--output", "--control", "--switch-output",
                                          nullptr};
    TRY(tool_refuse_arguments(&perf->tool, refused, "--save-raw FILE keeps what it records"));

    struct perf_machine machine = survey_machine(recorder);
    if (request->frequency > machine.top_frequency)
        return error_new("--freq: %u is above kernel.perf_event_max_sample_rate, which is %u\n"
                         "Ask for less, or raise it: sudo sysctl "
                         "kernel.perf_event_max_sample_rate=%u",
                         request->frequency, machine.top_frequency, request->frequency);
    perf->plan = perf_plan(request, &machine);
    recorder->frequency = perf->plan.frequency;
    recorder->stack_size = perf->plan.stack_size;
    recorder->user_only = !may_sample_kernel(recorder, perf->tool.path);
    recorder->new_children_only = true;

    /* Without the library perf only starts later. Other tools may want what it leaves out. */
    if (!recorder->sudo && !request->saved)
        error_free(injection_add_library(&perf->tool.environment, "libcflame-perf.so"));
    perf->tool.before_exec = raise_limits;
    perf->tool.greeting = "ping\n";
    return nullptr;
}

static bool drop_extra(struct perf *perf)
{
    for (int extra = 0; extra < EXTRA_COUNT; extra++) {
        char *complaint = memory_format("unknown option `%s'", extras[extra]);
        bool unknown = tool_said(&perf->tool, complaint);
        free(complaint);
        if (unknown && extra == EXTRA_BUILD_IDS) /* a perf this old answers no ping */
            perf->tool.settle_time = 500 * MILLISECOND;
        bool kernel_lacks =
            extra == EXTRA_BUILD_IDS && tool_said(&perf->tool, "no support to record build id");
        if ((unknown || kernel_lacks) && !perf->lacks[extra])
            return perf->lacks[extra] = true;
    }
    return false;
}

/* After a failed start. Returns false if there is nothing left to give up. */
static bool ask_for_less(struct recorder *recorder)
{
    struct perf *perf = recorder->state;
    if (drop_extra(perf))
        return true;
    if (tool_said(&perf->tool, "Permission error mapping pages")) {
        perf->plan.ring_size /= 2; /* this user's other recordings count against the limit too */
        return perf->plan.ring_size >= SMALLEST_RING;
    }
    if (perf_was_denied(&perf->tool) && !recorder->user_only)
        return recorder->user_only = true;
    return false;
}

static struct error *start(struct recorder *recorder)
{
    struct perf *perf = recorder->state;
    do {
        perf_trimmer_deinit(&perf->trimmer);
        perf_trimmer_init(&perf->trimmer);
        perf->prints_usage = false;
        recorder->warning = nullptr;
        word_list words = {0};
        add_arguments(recorder, &words);
        bool started;
        struct error *error = tool_start(&perf->tool, &words, &started);
        words_free(&words);
        if (error || started)
            return error;
    } while (ask_for_less(recorder));
    return perf_explain(&perf->tool);
}

/* Left alone, perf holds samples back until a buffer is half full. */
static void flush(struct recorder *recorder)
{
    struct perf *perf = recorder->state;
    tool_tell(&perf->tool, "ping\n");
}

static struct error *stop(struct recorder *recorder, bool surprise)
{
    struct perf *perf = recorder->state;
    return tool_stop(&perf->tool, surprise);
}

static void deinit(struct recorder *recorder)
{
    struct perf *perf = recorder->state;
    tool_deinit(&perf->tool);
    perf_trimmer_deinit(&perf->trimmer);
    free(perf);
}

const struct recorder_kind perf_recorder = {"perf", prepare, start, flush, stop, deinit};
