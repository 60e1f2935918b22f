/* A line of progress on a terminal that the workload is writing to as well.
 *
 * Redrawing the cursor's own line would wipe out the workload's prompts and unfinished lines. So
 * the status takes the bottom row, and the rows above it scroll on their own. It gives way to a
 * workload that takes over the screen. */
#pragma once

#include "lib/record/child.h"

struct status_line {
    unsigned rows; /* of the terminal, while the bottom one is ours; otherwise 0 */
    bool was_shown;
    struct helper keeper; /* gives the row back if cflame is killed */
};

/* On all zeroes. It forks, so call it while cflame is small. */
[[nodiscard]] struct error *status_line_init(struct status_line *line);

/* `text` is printable ASCII. */
void status_line_show(struct status_line *line, const char *text);

/* Gives the row back. Call it before the shell gets the terminal again. */
void status_line_hide(struct status_line *line);

/* Hides it for the last time. */
void status_line_end(struct status_line *line);

void status_line_deinit(struct status_line *line);
