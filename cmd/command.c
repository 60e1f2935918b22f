/* Start-up and exit, shared by the commands. */
#include "cmd/command.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "cmd/message.h"
#include "cmd/options/help.h"
#include "cmd/options/shared.h"

struct general_settings {
    enum verbosity verbosity;
    bool help, version;
};

#define FIELD(name) offsetof(struct general_settings, name)

static const struct option general[] = {
    {"quiet", 'q', NULL, "say nothing but errors", option_constant, FIELD(verbosity),
     .constant = VERBOSITY_QUIET},
    {"verbose", 'v', NULL, "say more about what is done", option_constant, FIELD(verbosity),
     .constant = VERBOSITY_DETAILED},
    {"help", 'h', NULL, "show this help", option_flag, FIELD(help)},
    {"version", 'V', NULL, "show the version", option_flag, FIELD(version)},
};

static const struct option_group general_options = OPTION_GROUP("General", general);

static const struct command *running;

static void report_exhaustion(void)
{
    output_remove_temporaries();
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

static struct error *describe(const struct command *command, const struct parser *parser, bool help)
{
    struct output output;
    TRY(output_open(&output, "-", 0));
    if (help) {
        buffer_add_string(&output.buffer, command->usage);
        help_add_options(&output.buffer, parser);
        buffer_add_string(&output.buffer, "\nOutput formats:\n");
        for (const struct writer *const *writer = writers; *writer; writer++)
            buffer_format(&output.buffer, "  %-12s%s\n", (*writer)->name, (*writer)->suffix);
    } else {
        buffer_format(&output.buffer, "%s %s\n", command->name, CFLAME_VERSION);
    }
    return output_commit(&output);
}

void command_start(const struct command *command, char **argv, struct pipeline *pipeline)
{
    running = command;
    message_set_program(command->name);
    memory_on_exhaustion(report_exhaustion);
    pipeline_init(pipeline, command->default_output, command->default_format);

    struct general_settings settings = {0};
    struct parser parser = {.operand_ends_options = command->operand_ends_options};
    bind_options(&parser, command, pipeline, &settings);
    struct error *error = parser_run(&parser, argv + 1, &pipeline->operands);
    bool only_describe = settings.help || settings.version;
    if (!error && only_describe)
        error = describe(command, &parser, settings.help);
    ARRAY_FREE(&parser.bindings);
    if (error || only_describe)
        exit(command_finish(command, pipeline, error));
    message_set_verbosity(settings.verbosity);
}

static void die_cleanly(int number)
{
    output_remove_temporaries();
    raise(number);
}

void command_guard_outputs(void)
{
    static const int fatal[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(fatal); i++) {
        struct sigaction action;
        sigaction(fatal[i], NULL, &action);
        if (action.sa_handler == SIG_IGN) /* as under nohup */
            continue;
        action = (struct sigaction){.sa_handler = die_cleanly, .sa_flags = SA_RESETHAND};
        sigaction(fatal[i], &action, NULL);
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
