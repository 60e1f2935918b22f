/* A command's completion scripts. */
#include "cmd/options/help.h"
#include "collapse/reader.h"
#include "render/writer.h"

/* Appends the words that an option's value may be. Returns false if they are not a fixed few. */
static bool add_choices(struct buffer *out, const struct listed_option *listed)
{
    size_t start = out->size;
    const char *name = listed->name ?: "";
    for (const char *const *choice = listed->option->choices; choice && *choice; choice++)
        buffer_format(out, "%s ", *choice);
    for (size_t i = 0; strcmp(name, "format") == 0 && writers[i]; i++)
        buffer_format(out, "%s ", writers[i]->name);
    for (size_t i = 0; strcmp(name, "input-format") == 0 && readers[i]; i++)
        buffer_format(out, "%s ", readers[i]->name);
    if (out->size == start)
        return false;
    out->size--;
    return true;
}

static bool takes_path(const struct option *option)
{
    return strcmp(option->value, "FILE") == 0 || strcmp(option->value, "FOLDER") == 0;
}

/* For use inside single quotes: `quote` spells a quote, and `special` bytes get a backslash. */
static void add_quoted(struct buffer *out, const char *text, const char *quote, const char *special)
{
    for (; *text; text++) {
        if (*text == '\'')
            buffer_add_string(out, quote);
        else
            buffer_format(out, "%s%c", strchr(special, *text) ? "\\" : "", *text);
    }
}

static void add_bash_words(struct buffer *out, const struct listed_option *listed, char separator)
{
    if (listed->letter)
        buffer_format(out, "-%c%c", listed->letter, separator);
    if (listed->name)
        buffer_format(out, "--%s%c", listed->name, separator);
}

/* With no words to offer, `-o default` makes bash complete file names. */
void help_add_bash(struct buffer *out, const struct description *command)
{
    buffer_format(out, "_%s() {\n    local words=\n    case $3 in\n", command->name);
    for (size_t i = 0; i < command->options.count; i++) {
        const struct listed_option *listed = &command->options.items[i];
        if (!option_needs_value(listed->option))
            continue;
        buffer_add_string(out, "    ");
        add_bash_words(out, listed, '|');
        out->size--;
        buffer_add_string(out, ") words='");
        add_choices(out, listed);
        buffer_add_string(out, "' ;;\n");
    }
    buffer_add_string(out, "    *) if [[ $2 == -* ]]; then\n        words='");
    for (size_t i = 0; i < command->options.count; i++)
        add_bash_words(out, &command->options.items[i], ' ');
    buffer_add_string(out, "'\n");
    if (command->runs_command)
        buffer_add_string(out, "    elif [[ $3 == -- || $3 == \"$1\" ]]; then\n"
                               "        words=$(compgen -c -- \"$2\")\n");
    buffer_format(out,
                  "    fi ;;\n    esac\n"
                  "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n"
                  "}\ncomplete -o default -F _%s %s\n",
                  command->name, command->name);
}

/* `start` is "-o" or "--output", and `joint` says how a value may follow it. */
static void add_zsh_option(struct buffer *out, const struct listed_option *listed,
                           const char *start, const char *joint)
{
    const struct option *option = listed->option;
    buffer_format(out, "  '*%s%s[", start, option->value ? joint : "");
    add_quoted(out, option->help, "'\\''", "[]:\\");
    buffer_add_byte(out, ']');
    if (option->value) {
        buffer_add_string(out, option_needs_value(option) ? ":value:" : "::value:");
        size_t before = out->size;
        buffer_add_byte(out, '(');
        bool has_choices = add_choices(out, listed);
        if (!has_choices)
            out->size = before;
        buffer_add_string(out, has_choices ? ")" : takes_path(option) ? "_files" : " ");
    }
    buffer_add_string(out, "' \\\n");
}

void help_add_zsh(struct buffer *out, const struct description *command)
{
    buffer_format(out, "#compdef %s\n_arguments -s -S \\\n", command->name);
    for (size_t i = 0; i < command->options.count; i++) {
        const struct listed_option *listed = &command->options.items[i];
        bool is_optional = !option_needs_value(listed->option);
        if (listed->letter)
            add_zsh_option(out, listed, (char[]){'-', listed->letter, 0}, is_optional ? "-" : "+");
        if (listed->name) {
            char *start = memory_format("--%s", listed->name);
            add_zsh_option(out, listed, start, is_optional ? "=-" : "=");
            free(start);
        }
    }
    buffer_add_string(out, command->runs_command
                               ? "  '(-)1:command:_command_names -e' '*::argument:_normal'\n"
                               : "  '*:file:_files'\n");
}

void help_add_fish(struct buffer *out, const struct description *command)
{
    for (size_t i = 0; i < command->options.count; i++) {
        const struct listed_option *listed = &command->options.items[i];
        buffer_format(out, "complete -c %s", command->name);
        if (listed->letter)
            buffer_format(out, " -s %c", listed->letter);
        if (listed->name)
            buffer_format(out, " -l %s", listed->name);
        if (option_needs_value(listed->option)) {
            buffer_add_string(out, takes_path(listed->option) ? " -r -a '" : " -x -a '");
            add_choices(out, listed);
            buffer_add_byte(out, '\'');
        }
        buffer_add_string(out, " -d '");
        add_quoted(out, listed->option->help, "\\'", "\\");
        buffer_add_string(out, "'\n");
    }
    if (command->runs_command)
        buffer_format(out, "complete -c %s -a '(__fish_complete_subcommand)'\n", command->name);
}
