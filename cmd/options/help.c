/* Laying out --help. */
#include "cmd/options/help.h"

#include "render/writer.h"

enum {
    HELP_COLUMN = 30,
    LINE_WIDTH = 80,
};

static void add_wrapped(struct buffer *out, size_t column, struct slice text)
{
    bool line_has_words = false;
    while (text.size) {
        struct slice word = slice_split(&text, ' ');
        if (line_has_words ? column + 1 + word.size > LINE_WIDTH : column + 2 > HELP_COLUMN) {
            buffer_add_byte(out, '\n');
            column = 0;
        }
        size_t gap = column < HELP_COLUMN ? HELP_COLUMN - column : 1;
        buffer_format(out, "%*s%.*s", (int)gap, "", SLICE_ARGS(word));
        column += gap + word.size;
        line_has_words = true;
    }
    buffer_add_byte(out, '\n');
}

void help_add_spellings(struct buffer *out, const struct listed_option *listed)
{
    const struct option *option = listed->option;
    if (listed->letter)
        buffer_format(out, "-%c%s", listed->letter, listed->name ? ", " : "");
    if (listed->name)
        buffer_format(out, "--%s", listed->name);
    if (option_needs_value(option))
        buffer_format(out, " %s", option->value);
    else if (option->value)
        buffer_format(out, "[%s%s", listed->name ? "=" : "", option->value + 1);
}

void help_add_text(struct buffer *out, const struct description *command)
{
    buffer_add_string(out, command->usage);
    for (size_t i = 0; i < command->options.count; i++) {
        const struct listed_option *listed = &command->options.items[i];
        if (listed->title)
            buffer_format(out, "\n%s:\n", listed->title);
        size_t start = out->size;
        buffer_add_string(out, listed->letter ? "  " : "      ");
        help_add_spellings(out, listed);
        add_wrapped(out, out->size - start, slice_of(listed->option->help));
    }
    buffer_add_string(out, "\nOutput formats:\n");
    for (const struct writer *const *writer = writers; *writer; writer++)
        buffer_format(out, "  %-12s%s\n", (*writer)->name, (*writer)->suffix);
}
