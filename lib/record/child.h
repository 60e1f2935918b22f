/* Starting and reaping the processes that work for cflame. The workload, which must inherit
 * everything unchanged, has workload.h instead. Thread-safe. */
#pragma once

#include <sys/types.h>

#include "lib/base/buffer.h"
#include "lib/base/error.h"

/* A command line that owns its words. All zeroes is an empty one; otherwise nullptr ends them. */
typedef ARRAY(char *) word_list;

PRINTF_LIKE(2) void words_add(word_list *words, const char *format, ...);

/* Adds each of the words that blanks separate in `text`. */
void words_split(word_list *words, const char *text);

/* Appends the words of `argv`, quoted as a shell would need them. */
void words_quote(struct buffer *out, const char *const *argv);

void words_free(word_list *words);

/* Looks for a program as a shell does, in `folders` or, if that is nullptr, in PATH. Returns 0 and
 * a path for the caller to free, or the errno that exec would give. */
int child_find_program(const char *name, const char *folders, char **path);

struct child_setup {
    char *const *argv;         /* the first is a path */
    int input, output, errors; /* its standard descriptors; 0 leaves it ours */

    /* It works unseen: in a process group of its own, out of reach of the terminal's signals, and
     * in the C locale, so that its messages can be recognised. */
    bool background;

    word_list environment;     /* settings, as NAME=VALUE, that replace ours */
    void (*before_exec)(void); /* optional, and async-signal-safe */
};

/* The child starts with default signal handling. If exec fails it says so, and exits with 127. */
[[nodiscard]] struct error *child_start(const struct child_setup *setup, pid_t *pid);

/* A background child with a pipe for each of its standard descriptors. These are our ends. */
struct piped_child {
    pid_t pid; /* 0 if there is none */
    int input, output, errors;
};

/* Fills in the descriptors of `setup`, and `background`. */
[[nodiscard]] struct error *piped_child_start(struct piped_child *child, struct child_setup setup);

/* Closes the pipes, waits for the child to end, and returns its wait status. */
int piped_child_finish(struct piped_child *child);

/* A copy of this process that runs one async-signal-safe function, with all signals blocked. Its
 * standard input is a socket whose other end is ours, so that it can tell when we are gone. */
struct helper {
    pid_t pid; /* 0 if there is none */
    int socket;
};

[[nodiscard]] struct error *helper_start(struct helper *helper, const char *name,
                                         void (*run)(pid_t), pid_t argument);
void helper_stop(struct helper *helper);

/* Waits for a child to end, and returns its wait status. */
int child_wait(pid_t pid);

/* "exited with status 3" or "was killed by signal 11 (Segmentation fault)", for the caller to
 * free. */
NEVER_NULL char *child_describe_end(int status);
