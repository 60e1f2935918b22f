/* Recording with DTrace, which counts stacks in the kernel and prints them as text.
 *
 * dtrace is given neither -c, which splits arguments at blanks and kills the command on SIGINT, nor
 * -p, which follows no children. It names frames only when it prints them, and only while their
 * process lives, so the script prints and clears its counts ten times a second. Nothing but numbers
 * goes into the script. */
#include <inttypes.h>

#include "lib/record/tool.h"

enum {
    MOST_USER_FRAMES = 256,
    LONGEST_COUNT = 19, /* digits */
};

#define READY_LINE "READY"
#define PRINT(counts) "printa(\"S %%d %%d %%s%%k%%@d\\n\", " counts ");"
#define PRINT_A PRINT("@a")
#define PRINT_B PRINT("@b")

struct dtrace {
    struct tool tool;
    struct buffer line; /* the start of one that has yet to end */
};

static void take_line(struct tool *tool, struct slice line, struct buffer *out)
{
    if (!tool->seems_ready) {
        tool->seems_ready = slice_equal(line, SLICE(READY_LINE));
        return;
    }
    buffer_add(out, line);
    buffer_add_byte(out, '\n');

    char count[LONGEST_COUNT + 1];
    if (line.size <= LONGEST_COUNT) {
        snprintf(count, sizeof count, "%.*s", SLICE_ARGS(line));
        tool->recorder->samples += (uint64_t)strtonum(count, 0, INT64_MAX, nullptr);
    }
}

static struct error *take_output(struct tool *tool, struct slice bytes, struct buffer *out)
{
    struct dtrace *dtrace = tool->recorder->state;
    while (bytes.size) {
        bool ends = memchr(bytes.data, '\n', bytes.size);
        buffer_add(&dtrace->line, slice_split(&bytes, '\n'));
        if (ends) {
            take_line(tool, buffer_slice(&dtrace->line), out);
            dtrace->line.size = 0;
        }
    }
    return nullptr;
}

/* dtrace exits with 0 however much it has dropped, and says so only here. */
static bool take_log_line(struct tool *tool, struct slice line)
{
    struct recorder *recorder = tool->recorder;
    if (!slice_strip_prefix(&line, SLICE("dtrace: ")))
        return true;
    if (slice_find(line, SLICE(" drop")) && slice_find(line, SLICE(" on CPU ")))
        recorder->lost += strtoull(line.data, nullptr, 10); /* stops at the blank that was found */
    if (slice_starts_with(line, SLICE("error on enabled probe")))
        recorder->lost++;
    if (slice_find(line, SLICE("invalid user access")))
        recorder->warning = "System Integrity Protection keeps dtrace out of Apple's programs and "
                            "hardened ones; profile a build of your own, signed with the "
                            "get-task-allow entitlement if it is signed at all";
    return true;
}

static const struct tool_kind dtrace_tool = {
    .name = "dtrace",
    .variable = "DTRACE",
    .to_install =
        "It comes with macOS, FreeBSD and illumos; on Linux it is Oracle's dtrace package",
    .take_output = take_output,
    .take_log_line = take_log_line,
};

/* On Linux, trunc() also drops what was counted while printa() was naming frames. So two
 * aggregations take turns, and the one that is printed is at rest. */
static void add_script(const struct recorder *recorder, word_list *words)
{
    const struct request *request = recorder->request;
    struct buffer targets = {0};
    if (request->all_cpus)
        buffer_add_string(&targets, "pid != 0");
    for (size_t i = 0; i < request->pids.count && !request->all_cpus; i++)
        buffer_format(&targets, "%sprogenyof(%d)", i ? " || " : "", request->pids.items[i]);
    words_add(words,
              "BEGIN { first = timestamp + %1$" PRIu64 "; turn = 1; printf(\"" READY_LINE
              "\\n\"); } "
              "profile-%2$u { this->turn = (%3$s) && timestamp >= first ? turn : 0; } "
              "profile-%2$u /this->turn == 1/ { @a[pid, tid, execname, ustack(%4$d)] = count(); } "
              "profile-%2$u /this->turn == 2/ { @b[pid, tid, execname, ustack(%4$d)] = count(); } "
              "tick-100ms { turn = 3 - turn; } "
              "tick-100ms /turn == 2/ { " PRINT_A " trunc(@a); } "
              "tick-100ms /turn == 1/ { " PRINT_B " trunc(@b); } "
              "END { " PRINT_A " " PRINT_B " }",
              request->delay, recorder->frequency, buffer_string(&targets), MOST_USER_FRAMES);
    buffer_deinit(&targets);
}

static struct error *prepare(struct recorder *recorder)
{
    const struct request *request = recorder->request;
    struct dtrace *dtrace = recorder->state = memory_zeroed(1, sizeof *dtrace);
    if (request->wall_clock || request->event)
        return error_new("%s needs perf; with dtrace, cflame samples only CPU time",
                         request->event ? "--event" : "--wall");
    if (request->call_graph.unwinding == UNWINDING_DWARF)
        return error_new("--call-graph: dtrace follows only frame pointers; build with "
                         "-fno-omit-frame-pointer");
    recorder->frequency = request->frequency ?: DEFAULT_FREQUENCY;
    recorder->lacks_wall_clock = true;
    TRY(tool_init(&dtrace->tool, &dtrace_tool, recorder));
    static const char *const refused[] = {"-o", "-c", nullptr};
    return tool_refuse_arguments(&dtrace->tool, refused, "--save-raw FILE keeps what it prints");
}

static struct error *explain(struct tool *tool)
{
    static const struct {
        const char *phrase, *explanation;
    } causes[] = {
        {"additional privileges", "dtrace needs root; use --sudo"},
        {"probes. System Integrity Protection is on",
         "System Integrity Protection hides dtrace's probes; to lift that, run `csrutil enable "
         "--without dtrace` in Recovery"},
        {"device not available",
         "the kernel's DTrace is not loaded; on FreeBSD: sudo kldload dtraceall"},
        {"does not match any probes", "dtrace has no profile probe for this rate: keep --freq at "
                                      "5000 or less, and see that the profile provider is loaded"},
    };
    for (size_t i = 0; i < COUNT_OF(causes); i++)
        if (tool_said(tool, causes[i].phrase))
            return error_new("%s", causes[i].explanation);
    struct error *error = tool_failure(tool);
    if (tool_said(tool, "system integrity protection is on"))
        return error_context(error, "System Integrity Protection limits dtrace (to lift that, run "
                                    "`csrutil enable --without dtrace` in Recovery)");
    return error_context(error, "cannot record");
}

static struct error *start(struct recorder *recorder)
{
    struct dtrace *dtrace = recorder->state;
    word_list words = {0};
    words_split(&words, "-q -x switchrate=20hz -x aggrate=20hz -x aggsize=8m -n");
    add_script(recorder, &words);
    bool started;
    struct error *error = tool_start(&dtrace->tool, &words, &started);
    words_free(&words);
    return error || started ? error : explain(&dtrace->tool);
}

static struct error *stop(struct recorder *recorder, bool surprise)
{
    struct dtrace *dtrace = recorder->state;
    return tool_stop(&dtrace->tool, surprise);
}

static void deinit(struct recorder *recorder)
{
    struct dtrace *dtrace = recorder->state;
    tool_deinit(&dtrace->tool);
    buffer_deinit(&dtrace->line);
    free(dtrace);
}

const struct recorder_kind dtrace_recorder = {"dtrace", prepare, start, nullptr, stop, deinit};
