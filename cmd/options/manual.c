/* A command's man page. */
#include <ctype.h>

#include "cmd/options/help.h"
#include "render/writer.h"

static const char *const commands[] = {"cflame", "cflame-collapse", "cflame-render", "cflame-diff",
                                       "cflame-view"};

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

static void add_item(struct buffer *out, struct slice term, const char *text)
{
    buffer_add_string(out, ".TP\n.B\n");
    add_line(out, term);
    add_line(out, slice_of(text));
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
        add_item(out, buffer_slice(&spellings), options->items[i].option->help);
    }
    buffer_deinit(&spellings);
}

void help_add_manual(struct buffer *out, const struct description *command)
{
    buffer_format(out, ".TH %s 1 \"\" \"cflame %s\"\n.nh\n.ad l\n", command->name, CFLAME_VERSION);
    add_usage(out, command);
    add_options(out, &command->options);
    buffer_add_string(out, ".SH OUTPUT FORMATS\n");
    for (const struct writer *const *writer = writers; *writer; writer++)
        add_item(out, slice_of((*writer)->name), (*writer)->suffix);

    buffer_add_string(out, ".SH EXIT STATUS\n");
    buffer_add_string(out, command->runs_command
                               ? "The command's, or 128 + N if signal N killed it; 125 if cflame "
                                 "failed; 126 or 127 if the command could not be run.\n"
                               : "0, or 2 for trouble. cflame\\-diff returns 1 when a limit is "
                                 "exceeded.\n");
    buffer_add_string(out, ".SH SEE ALSO\n");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(commands[i], command->name) != 0)
            buffer_format(out, ".BR %s (1),\n", commands[i]);
    buffer_add_string(out, "and the full manual, installed under share/doc/cflame.\n");
}
