/* Signals during a recording, turned into events for one loop on the main thread.
 *
 * A signal that was sent to our whole process group, by the terminal, a shell or `timeout`, has
 * reached the workload already; one sent to cflame alone must be passed on. Nothing in a signal
 * tells the two apart, so a helper process in the group acts as a witness: if it got the signal
 * too, so did the workload.
 *
 * The state is the process's, like the signals. Those that were ignored at the start stay so. */
#pragma once

#include "lib/record/workload.h"

/* Call it once the workload, if there is one, is held. */
[[nodiscard]] struct error *signals_init(bool has_workload);
void signals_deinit(void);

/* From now on, the signals that users send (INT, TERM, HUP, QUIT, USR1, USR2, TSTP and CONT) come
 * from signals_next(). */
void signals_catch(void);

/* Sleeps until a signal comes, a child ends or stops, signals_wake() is called, or `timeout`
 * nanoseconds pass. */
void signals_wait(uint64_t timeout);

/* Thread-safe. */
void signals_wake(void);

/* Takes a signal that has come, or returns 0. */
int signals_next(void);

/* Sees that a signal from signals_next() reaches the workload exactly once. */
void signals_relay(int number, const struct workload *workload);

/* Stops this process as Ctrl-Z does, and returns when it is continued. */
void signals_suspend(void);

/* From `time` on, INT, TERM and QUIT end cflame, after removing unfinished output. */
void signals_obey_from(uint64_t time);
