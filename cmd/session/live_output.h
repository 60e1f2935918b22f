/* What a launched command writes to the terminal while the live screen has that.
 *
 * The command gets a pseudo-terminal instead, so it buffers and colours its output as it would
 * have. Streams that were redirected stay as they are. The output is kept, and is passed on when
 * the screen has closed. cflame's own messages go the same way. An output that is too long to print
 * goes whole into a temporary file, which is left for the user, and only its end is passed on. */
#pragma once

#include <pthread.h>

#include "lib/base/buffer.h"
#include "lib/base/error.h"

struct live_output {
    int streams[3]; /* for the command, as a workload_setup has them */

    /* Private: */
    int ours, theirs; /* the ends of the pseudo-terminal */
    int terminal;     /* the real one */
    int stop[2];
    pthread_t thread;
    bool has_thread;
    pthread_mutex_t lock; /* for the fields below */
    struct buffer kept;
    char *path; /* of the file, once there is a need for one */
    int file;
    struct error *file_error;
    bool passes_on;
};

/* Call live_output_deinit() whether or not this works. */
[[nodiscard]] struct error *live_output_init(struct live_output *output);
[[nodiscard]] struct error *live_output_begin(struct live_output *output);

/* Replaces `tail` with the end of what has been kept. Thread-safe. */
void live_output_copy(struct live_output *output, struct buffer *tail);

/* Writes what has been kept to the terminal, and from now on whatever else comes. */
void live_output_pass_on(struct live_output *output);

/* Says where the file is, if there is one. */
void live_output_deinit(struct live_output *output);
