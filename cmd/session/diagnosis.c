/* What would mislead a reader of the graph. docs/troubleshooting.md explains each line. */
#include "cmd/session/summary.h"

#include "cmd/message.h"
#include "lib/base/clock.h"
#include "lib/profile/amount.h"

enum {
    FEW_SAMPLES = 100, /* below this, a share is uncertain by more than ten points */
    FEWEST_MISSING_PERIODS = 10,
};

#define SHORTEST_SLEEP (100 * MILLISECOND)

/* Says "SHARE" and then the text. */
PRINTF_LIKE(3) static void say_share(uint64_t part, uint64_t whole, const char *format, ...)
{
    struct buffer share = {0};
    amount_add_share(&share, part, whole);
    va_list arguments;
    va_start(arguments, format);
    char *text = memory_vformat(format, arguments);
    va_end(arguments);
    message("%s %s", buffer_string(&share), text);
    free(text);
    buffer_deinit(&share);
}

static uint64_t busy_time(const struct findings *findings)
{
    return MAX(findings->facts.quality[QUALITY_CPU_TIME], findings->sampled_time);
}

static bool mostly_slept(const struct findings *findings)
{
    const struct request *request = &findings->recording->request;
    bool known = findings->measures_time || findings->facts.quality[QUALITY_CPU_TIME];
    return known && !request->wall_clock && !request->all_cpus && !findings->recording->partial &&
           findings->facts.duration >= SHORTEST_SLEEP &&
           busy_time(findings) < findings->facts.duration / 4;
}

static void check_sleep(const struct findings *findings)
{
    uint64_t duration = findings->facts.duration;
    const struct recorder *recorder = &findings->recording->recorder;
    bool needs_perf = recorder->works_inside || recorder->lacks_wall_clock;
    if (mostly_slept(findings))
        say_share(duration - busy_time(findings), duration,
                  "of the time, %s was waiting (blocked, or for a free core), which this graph "
                  "does not show; %s",
                  findings->recording->target,
                  needs_perf ? "this recorder cannot measure that, but perf can" : "--wall does");
}

static void check_sample_count(const struct findings *findings)
{
    const struct recording *recording = findings->recording;
    const char *too_few =
        findings->samples ? "so few samples give only rough shares" : "the graph is empty";
    if (!recording->counting)
        message("the recording ended before --delay had passed");
    else if (findings->samples < FEW_SAMPLES && recording->recorder.works_inside)
        message("%s; give the program more to do", too_few);
    else if (findings->samples < FEW_SAMPLES && !findings->facts.wall_clock && !recording->partial)
        message("%s; give the program more to do, or raise --freq from %u", too_few,
                findings->facts.frequency);
}

static void check_unsampled_time(const struct findings *findings)
{
    const struct recording *recording = findings->recording;
    if (!findings->measures_time || findings->facts.wall_clock || recording->partial)
        return;
    uint64_t period = SECOND / findings->facts.frequency;
    uint64_t used = findings->facts.quality[QUALITY_CPU_TIME];
    uint64_t seen = findings->sampled_time + findings->facts.quality[QUALITY_LOST] * period;
    const struct recorder *recorder = &recording->recorder;
    if (recorder->leaves_gaps) /* the summary has owned up to those */
        used =
            (uint64_t)((double)used * (double)recorder->watched / (double)(recorder->offered ?: 1));
    uint64_t missing = used - MIN(used, seen);
    if (missing < used / 10 || missing < FEWEST_MISSING_PERIODS * period)
        return;
    if (recorder->leaves_gaps)
        say_share(missing, used,
                  "of the CPU time was not sampled: py-spy sees only threads that run Python%s",
                  recording->request.python.subprocesses
                      ? ""
                      : ", and other processes only with --subprocesses");
    else if (recorder->works_inside)
        say_share(missing, used,
                  "of the CPU time was not sampled: the preload recorder misses the start and the "
                  "last few milliseconds of each process, and programs that are static or clear "
                  "LD_PRELOAD");
    else if (recorder->user_only && recording->cpu_time.kernel >= missing / 2)
        say_share(missing, used,
                  "of the CPU time was not sampled, mostly because it was spent in the kernel, "
                  "which you may not profile; use --sudo");
    else
        say_share(missing, used,
                  "of the CPU time was not sampled: threads and processes that run for less than "
                  "the sampling period are missed, so raise --freq from %u%s",
                  findings->facts.frequency,
                  !recording->request.held && recording->recorder.new_children_only
                      ? "; so are children older than the recording, so add them to --pid"
                      : "");
}

static void check_losses(const struct findings *findings)
{
    uint64_t lost = findings->facts.quality[QUALITY_LOST], all = findings->samples + lost;
    if (!lost || lost < all / 1000)
        return;
    const struct recording *recording = findings->recording;
    if (recording->was_suspended && !recording->request.held)
        say_share(lost, all, "of the samples were lost, as they are while cflame is suspended");
    else
        say_share(lost, all, "of the samples were lost, so busy moments look too small; %s",
                  recording->recorder.stack_size
                      ? "lower --freq, or copy less stack with --call-graph dwarf,16384"
                      : "lower --freq");
}

static void check_truncation(const struct findings *findings)
{
    unsigned copied = findings->recording->recorder.stack_size;
    const char *too_deep = findings->recording->recorder.works_inside
                               ? "they are deeper than the 64 KB that this recorder can copy; perf "
                                 "can follow frame pointers further"
                               : "they are deeper than the 64 KB that perf can copy; build with "
                                 "-fno-omit-frame-pointer and use --call-graph fp";
    const struct {
        enum quality cause;
        const char *explanation;
    } causes[] = {
        {QUALITY_CUT_STACK_COPY,
         copied < LARGEST_STACK_COPY
             ? "they are deeper than the part that is copied; use --call-graph dwarf,65528"
             : too_deep},
        {QUALITY_CUT_NO_RULE,
         copied ? "some code has neither unwind tables nor frame pointers; build it with "
                  "-fasynchronous-unwind-tables, or have a JIT compiler keep frame pointers"
                : "some code has no frame pointers; use --call-graph dwarf"},
        {QUALITY_CUT_NO_MODULE, "they run through a file that was deleted or replaced, or that "
                                "you may not read without --sudo"},
        {QUALITY_CUT_CHAIN_LIMIT, "they have more frames than kernel.perf_event_max_stack; raise "
                                  "that, or use --call-graph dwarf"},
        {QUALITY_CUT_NO_STACK, "the kernel gave no user stack, as when a process starts or exits"},
    };
    const uint64_t *quality = findings->facts.quality;
    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        uint64_t cut = quality[causes[i].cause];
        if (cut >= MAX(quality[QUALITY_CHECKED], FEW_SAMPLES * 5) / 100)
            say_share(cut, quality[QUALITY_CHECKED], "of the stacks are under [truncated]: %s",
                      causes[i].explanation);
    }
}

static void check_names(const struct findings *findings)
{
    const word_list *refused = &findings->recording->sudo.refused;
    for (size_t i = 0; i < refused->count; i++)
        message("names from %s are missing, because sudo does not allow you `cat %s`",
                refused->items[i], refused->items[i]);

    /* A reader that knows which module is to blame has said so in a note. */
    uint64_t unnamed = findings->facts.quality[QUALITY_UNNAMED];
    if (!findings->has_notes && findings->samples >= FEW_SAMPLES && unnamed > findings->samples / 4)
        say_share(unnamed, findings->samples,
                  "of the samples are in code without symbols; keep them when you build, or "
                  "install the debug packages");
}

static void check_recorder(const struct findings *findings)
{
    const struct recorder *recorder = &findings->recording->recorder;
    const char *warning = recorder->warning;
    if (findings->hides_python)
        message("this graph shows the Python interpreter, not Python functions; "
                "--recorder py-spy shows those");
    if (warning)
        message("%s", warning);
    if (recorder->request->wall_clock && recorder->user_only)
        message("blocked time is one [off-cpu] frame for each thread; with --sudo it hangs under "
                "the stack that blocked");
}

void diagnosis_show(const struct findings *findings)
{
    static void (*const checks[])(const struct findings *) = {
        check_sample_count, check_sleep, check_unsampled_time, check_losses,
        check_truncation,   check_names, check_recorder,
    };
    for (size_t i = 0; i < COUNT_OF(checks); i++)
        checks[i](findings);
}
