/* A line of progress on a terminal that the workload is writing to as well.
 *
 * Redrawing the cursor's own line would wipe out the workload's prompts and unfinished lines. So
 * the status takes the bottom row, and the rows above it scroll on their own. It gives way to a
 * workload that takes over the screen. */
#pragma once

struct status_line {
    unsigned rows; /* of the terminal, while the bottom one is ours; otherwise 0 */
};

/* `text` is printable ASCII. */
void status_line_show(struct status_line *line, const char *text);

/* Gives the row back. Call it before the shell gets the terminal again. */
void status_line_hide(struct status_line *line);
