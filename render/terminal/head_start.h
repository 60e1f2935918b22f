/* Working the other views of a large file out on a thread, while the user reads the first screen.
 */
#pragma once

#include <pthread.h>

#include "render/terminal/graph.h"
#include "render/terminal/history.h"

/* All zeroes is one that has not begun. */
struct head_start {
    struct batch *batch; /* nullptr unless the thread is at work */
    bool by_line;
    struct graph bottom_up;
    pthread_t thread;
};

/* The batch must have its terms. Until head_start_finish(), only those and its profile may be used,
 * and only for reading. It does nothing where the gain is too small or the cost too large. */
void head_start_begin(struct head_start *head_start, struct batch *batch, bool by_line);

/* Waits for the thread. Returns whether there was one: if so, the batch has its function tables,
 * and `bottom_up` has been replaced by a graph that knows of no matches yet. */
bool head_start_finish(struct head_start *head_start, struct graph *bottom_up);
