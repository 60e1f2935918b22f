/* The options of the command that records. */
#include "cmd/options/recording.h"

#define FIELD(name) offsetof(struct recording_settings, name)

enum {
    TOP_FREQUENCY = 1000000,
    TOP_COMPRESSION = 22,
};

static void add_pid(pid_list *pids, pid_t pid)
{
    for (size_t i = 0; i < pids->count; i++)
        if (pids->items[i] == pid) /* it would be sampled twice */
            return;
    ARRAY_PUSH(pids, pid);
}

/* A list may also be as pidof and pgrep print it. */
static struct error *set_pids([[maybe_unused]] const struct option *option, const char *value,
                              void *field)
{
    pid_list *pids = field;
    char *copy = memory_copy_string(value), *rest = copy;
    bool valid = true, any = false;
    for (const char *word; valid && (word = strsep(&rest, ", \n"));) {
        if (!*word)
            continue;
        pid_t pid = (pid_t)strtonum(word, 1, INT32_MAX, nullptr);
        valid = any = pid != 0;
        add_pid(pids, pid);
    }
    free(copy);
    return valid && any ? nullptr
                        : error_new("'%s' is not a list of process ids, such as 12,34", value);
}

static struct error *set_call_graph([[maybe_unused]] const struct option *option, const char *value,
                                    void *field)
{
    struct call_graph *call_graph = field;
    struct slice rest = slice_of(value);
    if (strcmp(value, "fp") == 0) {
        *call_graph = (struct call_graph){UNWINDING_FRAME_POINTERS};
    } else if (strcmp(value, "dwarf") == 0) {
        *call_graph = (struct call_graph){UNWINDING_DWARF};
    } else if (slice_strip_prefix(&rest, SLICE("dwarf,"))) {
        unsigned size = (unsigned)strtonum(rest.data, 1, LARGEST_STACK_COPY, nullptr);
        if (!size)
            return error_new("'%s' is not a number of bytes up to %d", rest.data,
                             LARGEST_STACK_COPY);
        *call_graph = (struct call_graph){UNWINDING_DWARF, roundup(size, 8)};
    } else {
        return error_new("'%s' is not one of: dwarf, dwarf,BYTES, fp", value);
    }
    return nullptr;
}

static struct error *set_duration(const struct option *option, const char *value, void *field)
{
    TRY(option_duration(option, value, field));
    return *(uint64_t *)field ? nullptr : error_new("must be more than 0");
}

static struct error *set_sudo(const struct option *option, const char *value, void *field)
{
    return option_string(option, value ?: "", field);
}

static struct error *set_compression(const struct option *option, const char *value, void *field)
{
    return option_number(option, value ?: "1", field);
}

static const struct option options[] = {
    {"pid", 'p', "PID,...", "attach to running processes; can be repeated", set_pids,
     FIELD(request.pids)},
    {"all-cpus", 'a', nullptr, "record everything that runs on the machine", option_flag,
     FIELD(request.all_cpus)},
    {"live", 0, nullptr, "watch the graph grow in the terminal; q ends the recording", option_flag,
     FIELD(live)},
    {"duration", 'd', "TIME", "stop after this long (30, 1.5s, 5m), and end a launched command",
     set_duration, FIELD(duration)},
    {"delay", 0, "TIME", "leave out this much at the start", option_duration, FIELD(request.delay)},
    {"freq", 'F', "HZ", "samples a second (default: 997, or less on many cores)", option_number,
     FIELD(request.frequency), .least = 1, .most = TOP_FREQUENCY},
    {"wall", 0, nullptr, "show all the time that passed, running or blocked", option_flag,
     FIELD(request.wall_clock)},
    {"event", 'e', "EVENT", "sample this perf event instead of CPU time", option_string,
     FIELD(request.event)},
    {"call-graph", 0, "HOW", "find callers by dwarf (default), dwarf,BYTES of stack, or fp",
     set_call_graph, FIELD(request.call_graph),
     .choices = (const char *const[]){"dwarf", "fp", nullptr}},
    {"sudo", 0, "[FLAGS]", "run the recorder, and only that, as root", set_sudo, FIELD(sudo_flags)},
    {"recorder", 0, "NAME", "perf (the default on Linux), preload, dtrace or py-spy", option_string,
     FIELD(recorder)},
    {"recorder-arg", 0, "ARG", "give the recorder one more argument; can be repeated", option_list,
     FIELD(recorder_arguments)},
    {"save-raw", 0, "FILE", "also keep the recorder's output, which holds stack memory",
     option_string, FIELD(raw_path)},
    {"compression-level", 'z', "[N]", "compress that file with zstd", set_compression,
     FIELD(compression_level), .least = 1, .most = TOP_COMPRESSION},
    {"show-command", 0, nullptr, "name the program's arguments in the output too", option_flag,
     FIELD(show_command)},
    {"perfdata", 0, "FILE", "draw this recording instead of making one", option_string,
     FIELD(perf_data)},
    {"post-process", 0, "COMMAND", "filter the folded stacks through this shell command",
     option_string, FIELD(post_process)},

    /* flamegraph-rs's: */
    {"root", 0, "[FLAGS]", nullptr, set_sudo, FIELD(sudo_flags)},
    {"ignore-status", 0, nullptr, nullptr, option_ignored},
    {"cmd", 'c', "ARGS", nullptr, option_refused,
     .instead = "use --event, --freq, --call-graph, --duration or --recorder-arg"},
};

const struct option_group recording_options = OPTION_GROUP("Recording", options);

static const struct option python[] = {
    {"idle", 0, nullptr, "sample blocked threads too; the same as --wall", option_flag,
     FIELD(request.wall_clock)},
    {"gil", 0, nullptr, "sample only the thread that holds the GIL", option_flag,
     FIELD(request.python.gil)},
    {"subprocesses", 0, nullptr, "sample the Python processes that it starts too", option_flag,
     FIELD(request.python.subprocesses)},
    {"native", 0, nullptr, "show the frames of extensions too", option_flag,
     FIELD(request.python.native)},
};

const struct option_group python_options = OPTION_GROUP("With --recorder py-spy", python);

struct error *recording_settings_check(const struct recording_settings *settings,
                                       const string_list *command)
{
    const struct request *request = &settings->request;
    bool has_target = command->count || request->pids.count || request->all_cpus;
    if (settings->perf_data && (has_target || settings->raw_path))
        return error_new("--perfdata draws a recording that exists, so it takes no command, --pid, "
                         "--all-cpus or --save-raw");
    if (!settings->perf_data && !has_target)
        return error_new("nothing to record: give a command (cflame -- ./program) or --pid PID; "
                         "--help says more");
    if (request->pids.count && command->count)
        return error_new("give a command or --pid, not both; --duration limits the time");
    if (request->pids.count && request->all_cpus)
        return error_new("give --pid or --all-cpus, not both");
    if (request->wall_clock && request->event)
        return error_new("--wall measures time, so it takes no --event");
    if (settings->live && settings->perf_data)
        return error_new(
            "--live watches a recording being made; cflame-view opens one that exists");
    bool for_python = request->python.gil || request->python.subprocesses || request->python.native;
    if (for_python && strcmp(settings->recorder ?: "", "py-spy") != 0)
        return error_new("--gil, --subprocesses and --native are for --recorder py-spy");
    return nullptr;
}

void recording_settings_deinit(struct recording_settings *settings)
{
    ARRAY_FREE(&settings->request.pids);
    ARRAY_FREE(&settings->recorder_arguments);
}
