/* cflame-collapse: any input to folded stacks. */
#include "cmd/command.h"

static const struct command command = {
    .name = "cflame-collapse",
    .usage = "Usage: cflame-collapse [OPTION]... [FILE]...\n"
             "Fold the stacks in the FILEs, or standard input, into one line for each stack.\n",
    .default_output = "-",
    .default_format = "folded",
    .failure_status = EXIT_TROUBLE,
};

int main(UNUSED int argc, char **argv)
{
    return command_convert(&command, argv);
}
