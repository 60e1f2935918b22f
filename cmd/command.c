/* Start-up and exit, shared by the commands. */
#include "cmd/command.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "cmd/message.h"
#include "cmd/options/help.h"
#include "cmd/options/shared.h"
#include "lib/base/leftovers.h"

/* What to print instead of running. */
enum answer {
    ANSWER_BASH,
    ANSWER_ZSH,
    ANSWER_FISH,
    ANSWER_HELP,
    ANSWER_MANUAL,
    ANSWER_VERSION,
    ANSWER_NONE,
};

static void add_version(struct buffer *out, const struct description *command)
{
    buffer_format(out, "%s %s\n", command->name, CFLAME_VERSION);
}

static void (*const answers[])(struct buffer *, const struct description *) = {
    [ANSWER_BASH] = help_add_bash,     [ANSWER_ZSH] = help_add_zsh,
    [ANSWER_FISH] = help_add_fish,     [ANSWER_HELP] = help_add_text,
    [ANSWER_MANUAL] = help_add_manual, [ANSWER_VERSION] = add_version,
};

static const char *const shells[] = {
    [ANSWER_BASH] = "bash", [ANSWER_ZSH] = "zsh", [ANSWER_FISH] = "fish", nullptr};

struct general_settings {
    enum verbosity verbosity;
    enum answer answer;
};

#define FIELD(name) offsetof(struct general_settings, name)

static const struct option general[] = {
    {"quiet", 'q', nullptr, "say nothing but errors", option_constant, FIELD(verbosity),
     .constant = VERBOSITY_QUIET},
    {"verbose", 'v', nullptr, "say more about what is done", option_constant, FIELD(verbosity),
     .constant = VERBOSITY_DETAILED},
    {"help", 'h', nullptr, "show this help", option_constant, FIELD(answer),
     .constant = ANSWER_HELP},
    {"version", 'V', nullptr, "show the version", option_constant, FIELD(answer),
     .constant = ANSWER_VERSION},
    {"completions", 0, "SHELL", "print the completion script for bash, zsh or fish", option_choice,
     FIELD(answer), .choices = shells},
    {"manual", 0, nullptr, nullptr, option_constant, FIELD(answer), .constant = ANSWER_MANUAL},
};

static const struct option_group general_options = OPTION_GROUP("General", general);

static const struct command *running;

static void report_exhaustion(void)
{
    leftovers_remove_all();
    fprintf(stderr, "%s: out of memory\n", running->name);
    _exit(running->failure_status);
}

static void bind_options(struct parser *parser, const struct command *command,
                         struct pipeline *pipeline, struct general_settings *settings)
{
    for (const struct option_binding *own = command->options; own && own->group; own++)
        ARRAY_PUSH(&parser->bindings,
                   (struct option_binding){own->group, own->target ? own->target : pipeline});
    const struct option_binding shared[] = {
        {&writing_options, pipeline}, {&shaping_options, pipeline}, {&reporting_options, pipeline},
        {&reading_options, pipeline}, {&general_options, settings},
    };
    for (size_t i = 0; i < COUNT_OF(shared); i++)
        ARRAY_PUSH(&parser->bindings, shared[i]);
}

static struct error *describe(const struct command *command, const struct parser *parser,
                              enum answer answer)
{
    struct output output;
    TRY(output_open(&output, "-", 0));
    struct description description = {command->name, command->usage, command->operand_ends_options,
                                      options_list(parser)};
    answers[answer](&output.buffer, &description);
    ARRAY_FREE(&description.options);
    return output_commit(&output);
}

void command_start(const struct command *command, char **argv, struct pipeline *pipeline)
{
    running = command;
    message_set_program(command->name);
    memory_on_exhaustion(report_exhaustion);
    pipeline_init(pipeline, command->default_output, command->default_format);

    struct general_settings settings = {.answer = ANSWER_NONE};
    struct parser parser = {.operand_ends_options = command->operand_ends_options};
    bind_options(&parser, command, pipeline, &settings);
    struct error *error = parser_run(&parser, argv + 1, &pipeline->operands);
    bool only_describe = settings.answer != ANSWER_NONE;
    if (!error && only_describe)
        error = describe(command, &parser, settings.answer);
    ARRAY_FREE(&parser.bindings);
    if (error || only_describe)
        exit(command_finish(command, pipeline, error));
    message_set_verbosity(settings.verbosity);
}

void command_guard_outputs(void)
{
    static const int fatal[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGXCPU};
    for (size_t i = 0; i < COUNT_OF(fatal); i++) {
        struct sigaction action;
        sigaction(fatal[i], nullptr, &action);
        if (action.sa_handler == SIG_IGN) /* as under nohup */
            continue;
        action = (struct sigaction){.sa_handler = leftovers_die_of};
        sigaction(fatal[i], &action, nullptr);
    }
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

/* A reader such as `head` has all that it wants, which is no news to the user. */
static bool is_reader_gone(const struct error *error)
{
    struct pollfd output = {STDOUT_FILENO, POLLOUT};
    return error->system_code == EPIPE && poll(&output, 1, 0) > 0 &&
           (output.revents & (POLLERR | POLLHUP));
}

int command_finish(const struct command *command, struct pipeline *pipeline, struct error *error)
{
    pipeline_deinit(pipeline);
    message_clear_status();
    if (!error)
        return EXIT_SUCCESS;
    if (is_reader_gone(error))
        error_free(error);
    else
        message_error(error);
    return command->failure_status;
}

int command_convert(const struct command *command, char **argv)
{
    struct pipeline pipeline;
    command_start(command, argv, &pipeline);
    command_guard_outputs();
    return command_finish(command, &pipeline, pipeline_convert(&pipeline));
}
