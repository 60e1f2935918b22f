/* Everything that the commands say on standard error. Text is shown, never obeyed: control
 * characters other than line ends are spelt out. Thread-safe. */
#pragma once

#include "lib/base/error.h"

enum verbosity {
    VERBOSITY_QUIET = -1,
    VERBOSITY_NORMAL,
    VERBOSITY_DETAILED,
};

void message_set_program(const char *name);
void message_set_verbosity(enum verbosity verbosity);

/* Shows the error, even with -q, and frees it. */
void message_error(struct error *error);

/* Shown unless -q was given. */
PRINTF_LIKE(1) void message(const char *format, ...);

/* Shown only with -v. */
PRINTF_LIKE(1) void message_detail(const char *format, ...);

/* Shows one line of progress that the next message replaces. Only a terminal gets it, and only
 * while this process is in its foreground. */
PRINTF_LIKE(1) void message_status(const char *format, ...);
void message_clear_status(void);
