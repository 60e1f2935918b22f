/* Laying out the option list of --help. */
#include "cmd/options/help.h"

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

static void add_option(struct buffer *out, const struct parser *parser, const struct option *option)
{
    void *target;
    bool by_letter =
        option->letter && parser_find_letter(parser, option->letter, &target) == option;
    bool by_name = option->name &&
                   parser_find_name(parser, option->name, strlen(option->name), &target) == option;
    if (!option->help || (!by_letter && !by_name))
        return;

    size_t start = out->size;
    if (by_letter)
        buffer_format(out, "  -%c%s", option->letter, by_name ? ", " : "");
    if (by_name)
        buffer_format(out, "%s--%s", by_letter ? "" : "      ", option->name);
    if (option->value && option->value[0] == '[')
        buffer_format(out, "[%s%s", by_name ? "=" : "", option->value + 1);
    else if (option->value)
        buffer_format(out, " %s", option->value);
    add_wrapped(out, out->size - start, slice_of(option->help));
}

void help_add_options(struct buffer *out, const struct parser *parser)
{
    for (size_t i = 0; i < parser->bindings.count; i++) {
        const struct option_group *group = parser->bindings.items[i].group;
        size_t before_title = out->size;
        buffer_format(out, "\n%s:\n", group->title);
        size_t after_title = out->size;
        for (size_t j = 0; j < group->count; j++)
            add_option(out, parser, &group->options[j]);
        if (out->size == after_title)
            out->size = before_title;
    }
}
