/* Switching a terminal between the shell's modes and ours, in ways that a signal handler may use.
 * endwin() is not such a way, and curses handles only three signals. */
#pragma once

#include "lib/base/slice.h"

struct takeover {
    int terminal;
    int errors;                /* stands in for standard error meanwhile, unless it is -1 */
    struct slice enter, leave; /* what to send; they must last until takeover_end() */
    void (*wake)(void);        /* called by signal handlers after any change, and on a resize */
};

/* Takes the terminal, and from now on gives it back before a signal stops or ends the process, or
 * reaches an earlier handler that may. After a stop it takes it again. */
void takeover_begin(struct takeover takeover);
void takeover_end(void);

/* Writes to the terminal, unless it has been given back. */
void takeover_write(struct slice bytes);

/* Says that it has been given back for good. */
bool takeover_has_ended(void);

/* Says, once, that the terminal no longer shows what was written. */
bool takeover_was_disturbed(void);
