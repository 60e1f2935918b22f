/* Everything that the commands say on standard error. Text is shown, never obeyed: control
 * characters other than line ends are spelt out. Thread-safe. */
#pragma once

#include <sys/ioctl.h>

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

/* Says whether progress may be shown: without -q, on a terminal that has this process in its
 * foreground. If so, `*window` is its size. */
bool message_has_terminal(struct winsize *window);

/* Shows one line of progress, if it may be shown. The next message replaces it. */
PRINTF_LIKE(1) void message_status(const char *format, ...);
void message_clear_status(void);
