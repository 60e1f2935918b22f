/* Running other programs as root. None of cflame's own code ever is. */
#pragma once

#include <pthread.h>

#include "lib/record/child.h"

struct sudo {
    word_list command; /* sudo's path and the user's flags */
    pthread_mutex_t lock;
    word_list refused; /* the files that sudo would not let us read */
};

/* `flags` are sudo's own, separated by blanks. */
[[nodiscard]] struct error *sudo_init(struct sudo *sudo, const char *flags);
void sudo_deinit(struct sudo *sudo);

/* Starts a command line that runs the words after it as root, and never asks for a password. */
void sudo_add_prefix(const struct sudo *sudo, word_list *words);

/* Whether such a command line failed for want of a password, judging by its standard error. */
bool sudo_wants_password(const char *log);

/* Lets sudo ask for the password on the terminal, and remember it. */
[[nodiscard]] struct error *sudo_authenticate(const struct sudo *sudo);

/* The error for a failure that was sudo's rather than `program`'s, or nullptr. */
[[nodiscard]] struct error *sudo_explain(const char *log, const char *program);

/* Appends the file at `path`, as root sees it. `context` is a struct sudo. Thread-safe. */
[[nodiscard]] struct error *sudo_read(void *context, const char *path, struct buffer *contents);
