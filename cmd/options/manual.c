/* A command's man page. */
#include <ctype.h>

#include "cmd/options/help.h"
#include "collapse/reader.h"
#include "render/writer.h"

static const char *const commands[] = {"cflame", "cflame-collapse", "cflame-render", "cflame-diff",
                                       "cflame-view"};

/* An item for the page of one command, or of all. */
struct item {
    const char *command, *term, *text;
};

static const struct item examples[] = {
    {"cflame", "cflame -- ./program", "Profile a program until it exits."},
    {"cflame", "cflame --pid 1234 --duration 30", "Profile a running process for 30 seconds."},
    {"cflame", "cflame --wall --sudo -- ./server", "Show blocked time too, and the kernel."},
    {"cflame-collapse", "perf script | cflame-collapse", "Fold perf's text."},
    {"cflame-collapse", "cflame-collapse flamegraph.svg", "Take the stacks back out of a graph."},
    {"cflame-render", "cflame-render perf.data -o graph.svg", "Draw a recording."},
    {"cflame-render", "cflame-render flamegraph.svg --focus parse --format text",
     "Report on the stacks in a graph that go through parsing."},
    {"cflame-diff", "cflame-diff before.svg after.svg -o diff.svg", "Draw what changed."},
    {"cflame-diff", "cflame-diff --fail-over 5% runs-before/ runs-after/",
     "Return 1 if the program got slower."},
    {"cflame-view", "cflame-view flamegraph.svg", "Explore a graph without a browser."},
    {"cflame-view", "cflame-view --diff old.svg new.svg", "Explore what changed."},
};

static const struct item variables[] = {
    {"cflame", "PERF, DTRACE, PY_SPY", "The recorders' programs, in place of those in PATH."},
    {nullptr, "DEBUGINFOD_URLS", "Servers to ask for debug files that are not on this machine."},
    {nullptr, "PERF_BUILDID_DIR", "perf's cache of recorded binaries, in place of ~/.debug."},
    {"cflame-view", "COLORTERM, NO_COLOR",
     "Use 24-bit colours if the first is truecolor, and none if the second is set."},
};

static void add_line(struct buffer *out, struct slice text)
{
    buffer_add_string(out, "\\&"); /* so that a leading dot is no request */
    for (size_t i = 0; i < text.size; i++) {
        char byte = text.data[i];
        if (byte == '-' || byte == '\\')
            buffer_add_string(out, byte == '-' ? "\\-" : "\\e");
        else
            buffer_add_byte(out, byte == '\n' ? ' ' : byte);
    }
    buffer_add_byte(out, '\n');
}

static void add_usage(struct buffer *out, const struct description *command)
{
    struct slice forms = slice_skip(slice_of(command->usage), strlen("Usage:")), purpose = forms;
    while (slice_starts_with(purpose, SLICE(" ")))
        slice_split(&purpose, '\n');
    forms.size -= purpose.size;

    size_t size = 1; /* of the first clause */
    while (purpose.data[size] &&
           !(strchr(".;", purpose.data[size]) && byte_is_blank(purpose.data[size + 1])))
        size++;
    char *summary = memory_format("%s - %c%.*s", command->name, tolower((uint8_t)purpose.data[0]),
                                  (int)size - 1, purpose.data + 1);
    buffer_add_string(out, ".SH NAME\n");
    add_line(out, slice_of(summary));
    free(summary);
    buffer_add_string(out, ".SH SYNOPSIS\n.nf\n");
    while (forms.size)
        add_line(out, slice_trim(slice_split(&forms, '\n')));
    buffer_add_string(out, ".fi\n.SH DESCRIPTION\n");
    add_line(out, slice_trim(purpose));
}

static void add_item(struct buffer *out, const char *term, const char *text)
{
    buffer_add_string(out, ".TP\n.B\n");
    add_line(out, slice_of(term));
    add_line(out, slice_of(text));
}

static void add_section(struct buffer *out, const char *title, const char *command,
                        const struct item *items, size_t count)
{
    buffer_format(out, ".SH %s\n", title);
    for (const struct item *item = items; item < items + count; item++)
        if (strcmp(item->command ?: command, command) == 0)
            add_item(out, item->term, item->text);
}

static void add_options(struct buffer *out, const option_listing *options)
{
    buffer_add_string(out, ".SH OPTIONS\n");
    struct buffer spellings = {0};
    for (size_t i = 0; i < options->count; i++) {
        if (options->items[i].title)
            buffer_format(out, ".SS %s\n", options->items[i].title);
        spellings.size = 0;
        help_add_spellings(&spellings, &options->items[i]);
        add_item(out, buffer_string(&spellings), options->items[i].option->help);
    }
    buffer_deinit(&spellings);
}

static void add_formats(struct buffer *out)
{
    buffer_add_string(out, ".SH FORMATS\nInput is recognised by its content, also inside gzip or "
                           "zstd. These are the names for \\-\\-input\\-format:\n");
    for (const struct reader *const *reader = readers; *reader; reader++)
        buffer_format(out, ".BR %s %c\n", (*reader)->name, reader[1] ? ',' : '.');
    buffer_add_string(out, ".PP\nThese are the names for \\-\\-format, each with the ending by "
                           "which \\-\\-output chooses it:\n.PP\n.nf\n");
    for (const struct writer *const *writer = writers; *writer; writer++)
        buffer_format(out, "  \\fB%-12s\\fR%s\n", (*writer)->name, (*writer)->suffix);
    buffer_add_string(out, ".fi\n");
}

void help_add_manual(struct buffer *out, const struct description *command)
{
    buffer_format(out, ".TH %s 1 \"\" \"cflame %s\"\n.nh\n.ad l\n", command->name, CFLAME_VERSION);
    add_usage(out, command);
    add_options(out, &command->options);
    add_formats(out);

    buffer_add_string(out, ".SH EXIT STATUS\n");
    buffer_add_string(out, command->runs_command
                               ? "The command's, or 128 + N if signal N killed it; 125 if cflame "
                                 "failed; 126 or 127 if the command could not be run.\n"
                               : "0, or 2 for trouble. cflame\\-diff returns 1 when a limit is "
                                 "exceeded.\n");
    add_section(out, "ENVIRONMENT", command->name, variables, COUNT_OF(variables));
    add_section(out, "EXAMPLES", command->name, examples, COUNT_OF(examples));
    buffer_add_string(out, ".SH SEE ALSO\n");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(commands[i], command->name) != 0)
            buffer_format(out, ".BR %s (1),\n", commands[i]);
    buffer_add_string(out, "and the full manual, installed under share/doc/cflame.\n");
}
