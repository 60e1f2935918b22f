/* The files and folders to remove if the program dies: of a signal, or for want of memory.
 *
 * Any thread may call these. A path is not copied, so it must stay valid until it is forgotten. */
#pragma once

#include <sys/types.h>

/* Creates a file that must not exist yet, and lists it, with no moment in between to die in.
 * Returns a descriptor for writing, or -1 with errno set. */
[[nodiscard]] int leftover_create(const char *path, mode_t mode);

/* Lists a path that something else creates. */
void leftover_add(const char *path);

/* Takes a path off the list. It need not be on it. */
void leftover_forget(const char *path);

/* Removes the file or empty folder now, and forgets it. */
void leftover_remove(const char *path);

/* Removes all that are listed; leftover_create() fails from then on. Async-signal-safe. */
void leftovers_remove_all(void);

/* For a signal's handler: removes them all, and lets the signal end the program. */
[[noreturn]] void leftovers_die_of(int signal_number);
