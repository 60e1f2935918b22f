/* A command's completion scripts. */
#include "cmd/options/help.h"
#include "cmd/session/recorders.h"
#include "collapse/reader.h"
#include "render/writer.h"

/* Appends the words that an option's value may be, between `open` and `close`. Appends nothing,
 * and returns false, if they are not a fixed few. */
static bool add_choices(struct buffer *out, const struct listed_option *listed, const char *open,
                        const char *close)
{
    size_t start = out->size;
    buffer_add_string(out, open);
    const char *name = listed->name ?: "";
    for (const char *const *choice = listed->option->choices; choice && *choice; choice++)
        buffer_format(out, "%s ", *choice);
    for (size_t i = 0; strcmp(name, "format") == 0 && writers[i]; i++)
        buffer_format(out, "%s ", writers[i]->name);
    for (size_t i = 0; strcmp(name, "input-format") == 0 && readers[i]; i++)
        buffer_format(out, "%s ", readers[i]->name);
    for (size_t i = 0; strcmp(name, "recorder") == 0 && recorders[i].recorder; i++)
        buffer_format(out, "%s ", recorders[i].recorder->name);
    bool any = out->size > start + strlen(open);
    out->size = any ? out->size - 1 : start;
    buffer_add_string(out, any ? close : "");
    return any;
}

/* How each shell completes a value that has no fixed choices, by what --help calls it. */
static const struct completer {
    const char *value, *bash, *zsh, *fish;
} completers[] = {
    {"FILE", ":", "_files", "-r -F"},
    {"DIR", "compopt +o default -o dirnames", "_files -/", "-x -a '(__fish_complete_directories)'"},
    {"PID,...", "compopt +o default", "_sequence _pids", "-x -a '(__fish_complete_pids)'"},
    {nullptr, "compopt +o default", " ", "-x"},
};

static const struct completer *completer_of(const struct option *option)
{
    const struct completer *completer = completers;
    while (completer->value && strcmp(completer->value, option->value) != 0)
        completer++;
    return completer;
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

static void add_spellings(struct buffer *out, const struct listed_option *listed, char separator)
{
    if (listed->letter)
        buffer_format(out, "-%c%c", listed->letter, separator);
    if (listed->name)
        buffer_format(out, "--%s%c", listed->name, separator);
}

/* A `case` pattern for the options that take the next word as their value. */
static void add_bash_value_options(struct buffer *out, const struct description *command)
{
    for (size_t i = 0; i < command->options.count; i++)
        if (option_needs_value(command->options.items[i].option))
            add_spellings(out, &command->options.items[i], '|');
    out->size--;
}

/* From the command on, the line is completed as if it stood alone. bash makes a word of each '='
 * and ':'. */
static void add_bash_command(struct buffer *out, const struct description *command)
{
    buffer_add_string(out, "    local at\n"
                           "    for ((at = 1; at <= COMP_CWORD; at++)); do\n"
                           "        case ${COMP_WORDS[at]} in\n"
                           "        --) ((at++)); break ;;\n"
                           "        ");
    add_bash_value_options(out, command);
    buffer_add_string(out, ") [[ ${COMP_WORDS[++at]} == = ]] && ((at++)) ;;\n"
                           "        = | :) ((at++)) ;;\n"
                           "        -*) ;;\n"
                           "        *) break ;;\n"
                           "        esac\n"
                           "    done\n"
                           "    if ((at <= COMP_CWORD)); then\n"
                           "        if declare -F _command_offset >/dev/null; then\n"
                           "            _command_offset \"$at\"\n"
                           "        elif ((at == COMP_CWORD)); then\n"
                           "            compopt -o filenames\n"
                           "            mapfile -t COMPREPLY < <(compgen -c -- \"$2\")\n"
                           "        fi\n"
                           "        return\n"
                           "    fi\n");
}

/* With no words to offer, `-o default` makes bash complete file names. */
void help_add_bash(struct buffer *out, const struct description *command)
{
    buffer_format(out, "_%s() {\n", command->name);
    if (command->runs_command)
        add_bash_command(out, command);
    buffer_add_string(out, "    local before=$3 words=\n"
                           "    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}\n"
                           "    case $before in\n");
    for (size_t i = 0; i < command->options.count; i++) {
        const struct listed_option *listed = &command->options.items[i];
        if (!option_needs_value(listed->option))
            continue;
        buffer_add_string(out, "    ");
        add_spellings(out, listed, '|');
        out->size--;
        buffer_format(out, ") %s", completer_of(listed->option)->bash);
        add_choices(out, listed, "; words='", "'");
        buffer_add_string(out, " ;;\n");
    }
    buffer_add_string(out, "    *) [[ $2 == -* ]] && words='");
    for (size_t i = 0; i < command->options.count; i++)
        add_spellings(out, &command->options.items[i], ' ');
    buffer_format(out,
                  "' ;;\n    esac\n"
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
        buffer_format(out, option_needs_value(option) ? ":%s:" : "::%s:", option->value);
        if (!add_choices(out, listed, "(", ")"))
            buffer_add_string(out, completer_of(option)->zsh);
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
                               ? "  '(-)1:command:{_command_names -e}' '*::argument:_normal'\n"
                               : "  '*:file:_files'\n");
}

static void add_fish_spellings(struct buffer *out, const struct listed_option *listed)
{
    if (listed->letter)
        buffer_format(out, " -s %c", listed->letter);
    if (listed->name)
        buffer_format(out, " -l %s", listed->name);
}

/* The function prints the finished words from the command on, and fails while only cflame's own
 * options have been given. */
static void add_fish_command(struct buffer *out, const struct description *command)
{
    buffer_add_string(out, "function __cflame_command\n"
                           "    set -l words (commandline -opc)[2..]\n"
                           "    while set -q words[1]\n"
                           "        switch $words[1]\n"
                           "            case --\n"
                           "                string join \\n -- $words[2..]\n"
                           "                return 0\n"
                           "            case ");
    for (size_t i = 0; i < command->options.count; i++)
        if (option_needs_value(command->options.items[i].option))
            add_spellings(out, &command->options.items[i], ' ');
    buffer_format(out,
                  "\n                set words $words[3..]\n"
                  "            case '-*'\n"
                  "                set words $words[2..]\n"
                  "            case '*'\n"
                  "                string join \\n -- $words\n"
                  "                return 0\n"
                  "        end\n"
                  "    end\n"
                  "    return 1\n"
                  "end\n"
                  "complete -c %s -f -a '(complete --do-complete=(string join \" \" -- "
                  "(__cflame_command | string escape) (commandline -ct)))'\n",
                  command->name);
}

void help_add_fish(struct buffer *out, const struct description *command)
{
    if (command->runs_command)
        add_fish_command(out, command);
    for (size_t i = 0; i < command->options.count; i++) {
        const struct listed_option *listed = &command->options.items[i];
        buffer_format(out, "complete -c %s", command->name);
        if (command->runs_command)
            buffer_add_string(out, " -n 'not __cflame_command >/dev/null'");
        add_fish_spellings(out, listed);
        if (option_needs_value(listed->option)) {
            buffer_format(out, " %s", completer_of(listed->option)->fish);
            add_choices(out, listed, " -a '", "'");
        }
        buffer_add_string(out, " -d '");
        add_quoted(out, listed->option->help, "\\'", "\\");
        buffer_add_string(out, "'\n");
    }
}
