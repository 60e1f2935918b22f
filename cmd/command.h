/* What every command does first and last. */
#pragma once

#include "cmd/options/option.h"
#include "cmd/session/pipeline.h"

enum {
    EXIT_TROUBLE = 2
};

struct command {
    const char *name;
    const char *usage;          /* the top of --help */
    const char *default_output; /* a path, or "-" */
    const char *default_format;
    int failure_status;
    bool operand_ends_options; /* the operands are another program's command line */

    /* Its own options, which hide shared ones of the same spelling. Ends with a nullptr group. A
     * nullptr target stands for the pipeline. */
    const struct option_binding *options;
};

/* Initialises `pipeline` from the command line. Exits after --help, --version or a usage error. */
void command_start(const struct command *command, char **argv, struct pipeline *pipeline);

/* Makes SIGINT, SIGTERM, SIGHUP and a limit on CPU time remove unfinished files before they end the
 * program, and turns a closed pipe or a file size limit into a write error. */
void command_guard_outputs(void);

/* Shows `error`, if there is one, frees the pipeline and returns the exit status. A closed pipe
 * on standard output fails without a message. */
int command_finish(const struct command *command, struct pipeline *pipeline, struct error *error);

/* The whole of a command that reads its operands and writes its outputs. */
int command_convert(const struct command *command, char **argv);
