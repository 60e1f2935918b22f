/* The terminal itself: the only file that knows curses.
 *
 * It uses the controlling terminal, so standard input and output are free for pipes. The terminal
 * is given back before any signal takes effect, and when memory runs out. The state is the
 * process's, like the terminal; one thread at a time may make these calls, but for screen_wake().
 */
#pragma once

#include "lib/base/error.h"
#include "render/terminal/canvas.h"
#include "render/terminal/keys.h"

/* Finds the terminal, and leaves it as it is. */
[[nodiscard]] struct error *screen_init(void);
void screen_deinit(void);

/* Takes the terminal over. Set any signal handlers first: they will be called after the screen's.
 * While the screen is shown, standard error goes to the descriptor `errors`, unless that is -1. */
void screen_open(int errors);
void screen_close(void);

/* Says that a signal has closed the screen, or that the terminal has gone. */
bool screen_is_lost(void);

/* Gives `canvas` the terminal's size, and nothing on it. */
void screen_prepare(struct canvas *canvas);

/* Sends the rows that have changed. */
void screen_show(const struct canvas *canvas);

/* Sleeps until there may be an event, or the size has changed, screen_wake() is called, or
 * `timeout` nanoseconds pass, unless that is 0. */
void screen_wait(uint64_t timeout);
void screen_wake(void);

/* Returns false if no event waits. Ctrl-Z and Ctrl-L are dealt with here. */
bool screen_next_event(struct event *event);
