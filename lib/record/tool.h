/* The common part of recorders that are other programs, such as perf and dtrace.
 *
 * The program runs in the background, through sudo if the recorder has one. A thread drains its
 * output and does little else, so that the program never waits for us. A watchdog process ends it
 * if cflame is killed. */
#pragma once

#include "lib/record/recorder.h"

struct tool;

struct tool_kind {
    const char *name;
    const char *variable; /* of the environment, which can name another program */
    const char *to_install;
    const char *stop_command; /* on its standard input; without one, it gets SIGINT */
    uint64_t patience; /* optional: once asked to stop, it is killed after this much silence */

    /* These two run on the draining thread, and may set `seems_ready` and `signed_off`. */

    /* Appends to `out` what is to be delivered of the next `bytes` of standard output. */
    struct error *(*take_output)(struct tool *tool, struct slice bytes, struct buffer *out);

    /* Looks at a line of standard error, and returns whether it is worth keeping. */
    bool (*take_log_line)(struct tool *tool, struct slice line);
};

struct tool {
    const struct tool_kind *kind;
    struct recorder *recorder;
    char *path;

    /* Optional, for tool_start(): */
    word_list environment; /* as in struct child_setup; freed with the tool */
    void (*before_exec)(void);
    const char *greeting; /* for its standard input */
    uint64_t settle_time; /* take it to be ready once its output has paused for this long */

    bool seems_ready;
    bool signed_off;   /* it says that all went well, so its exit need not be waited for */
    struct buffer log; /* the end of its standard error; read it only while it is not running */
    int status;        /* as from wait(), once it has ended */

    /* Private: */
    struct piped_child child;
    int news[2]; /* a pipe from the thread: a byte when the program is ready; closed at the end */
    struct helper watchdog;
    pthread_t thread;
    bool draining;
    struct error *bad_output;
    _Atomic uint64_t last_heard;
    atomic_bool delivering, abandoned;
};

/* Finds the program. */
[[nodiscard]] struct error *tool_init(struct tool *tool, const struct tool_kind *kind,
                                      struct recorder *recorder);

/* As child_find_program(), in the places where tool_init() looks. */
int tool_find(const char *name, char **path);

/* Runs the program with `arguments` and then the user's. If it ends before it is ready, `*started`
 * is false, `log` and `status` say why, nothing has been delivered, and it can be tried again. */
[[nodiscard]] struct error *tool_start(struct tool *tool, const word_list *arguments,
                                       bool *started);

/* Writes to its standard input, unless that would block. */
void tool_tell(struct tool *tool, const char *command);

/* As a recorder's stop. */
[[nodiscard]] struct error *tool_stop(struct tool *tool, bool surprise);

bool tool_said(struct tool *tool, const char *phrase);

/* How the program ended, and its last words. */
[[nodiscard]] NEVER_NULL struct error *tool_failure(struct tool *tool);

/* Refuses the user's arguments if one starts with any of `prefixes`, which ends with nullptr. */
[[nodiscard]] struct error *tool_refuse_arguments(const struct tool *tool,
                                                  const char *const *prefixes, const char *instead);

/* Stops the program first, if it runs. */
void tool_deinit(struct tool *tool);
