/* cflame-collapse: any input to folded stacks. */
#include "cmd/command.h"

#define FIELD(name) offsetof(struct pipeline, name)

/* With both --pid and --tid, the finer one holds whichever comes last. */
static struct error *group_at_least(const struct option *option, [[maybe_unused]] const char *value,
                                    void *field)
{
    enum grouping *grouping = field;
    if (*grouping != GROUP_BY_THREAD)
        *grouping = (enum grouping)option->constant;
    return nullptr;
}

static struct error *mark_all([[maybe_unused]] const struct option *option,
                              [[maybe_unused]] const char *value, void *field)
{
    struct label_style *labels = field;
    labels->mark_kernel = labels->mark_jit = true;
    return nullptr;
}

/* The flags of stackcollapse-perf.pl and inferno-collapse-*. */
static const struct option folding[] = {
    {"pid", 0, nullptr, "add the process id to each root: name-PID", group_at_least,
     FIELD(detail.group_by), .constant = GROUP_BY_PROCESS},
    {"tid", 0, nullptr, "add both ids to each root: name-PID/TID", group_at_least,
     FIELD(detail.group_by), .constant = GROUP_BY_THREAD},
    {"kernel", 0, nullptr, "mark kernel functions with _[k]", option_flag,
     FIELD(render.labels.mark_kernel)},
    {"jit", 0, nullptr, "mark JIT-compiled functions with _[j]", option_flag,
     FIELD(render.labels.mark_jit)},
    {"all", 0, nullptr, "both --kernel and --jit", mark_all, FIELD(render.labels)},
    {"addrs", 0, nullptr, "name code without a symbol by its address", option_flag,
     FIELD(reading.options.addresses)},
    {"srcline", 0, nullptr, "as --lines, for `perf script -F +srcline`", option_flag,
     FIELD(render.labels.lines)},
    {"includeoffset", 0, nullptr, "keep the offsets of callers in dtrace and bpftrace stacks",
     option_flag, FIELD(reading.options.offsets)},
    {"inline", 0, nullptr, nullptr, option_refused,
     .instead = "give cflame-collapse the perf.data file, or the output of `perf script --inline`"},
    {"context", 0, nullptr, nullptr, option_refused,
     .instead = "use --lines, on perf.data or the output of `perf script -F +srcline`"},
};

static const struct option_group folding_options = OPTION_GROUP("Folding", folding);

static const struct option_binding options[] = {{&folding_options}, {nullptr}};

static const struct command command = {
    .name = "cflame-collapse",
    .usage = "Usage: cflame-collapse [OPTION]... [FILE]...\n"
             "Fold the stacks in the FILEs, or standard input, into one line for each stack.\n",
    .default_output = "-",
    .default_format = "folded",
    .failure_status = EXIT_TROUBLE,
    .options = options,
};

int main([[maybe_unused]] int argc, char **argv)
{
    return command_convert(&command, argv);
}
