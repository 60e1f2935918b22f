/* A line of progress on the terminal's bottom row, drawn with VT100 sequences. */
#include "cmd/session/status_line.h"

#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "cmd/message.h"
#include "lib/record/descriptor.h"

#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"
#define LEAVE_BOTTOM_ROW "\033D\033[A" /* down, scrolling if need be, and up; the column stays */
#define SCROLL_ROWS_UP_TO "\033[1;%ur"
#define SCROLL_ALL_ROWS "\033[r"
#define CLEAR_ROW "\033[%u;1H\033[2K"

enum {
    FEWEST_ROWS = 4
};

static bool has_room(struct winsize *window)
{
    const char *terminal = getenv("TERM");
    struct termios modes;
    return message_has_terminal(window) && window->ws_row >= FEWEST_ROWS && window->ws_col &&
           terminal && strcmp(terminal, "dumb") != 0 && tcgetattr(STDERR_FILENO, &modes) == 0 &&
           modes.c_lflag & ICANON; /* editors and pagers turn that off */
}

/* In one write, which the workload's output cannot split. */
static void draw(struct buffer *sequence)
{
    descriptor_write(STDERR_FILENO, buffer_slice(sequence));
    buffer_deinit(sequence);
}

void status_line_show(struct status_line *line, const char *text)
{
    struct winsize window;
    bool fits = has_room(&window);
    if (!fits || window.ws_row != line->rows)
        status_line_hide(line);
    if (!fits)
        return;
    struct buffer sequence = {0};
    buffer_format(&sequence, "%s" SAVE_CURSOR SCROLL_ROWS_UP_TO CLEAR_ROW "%.*s" RESTORE_CURSOR,
                  line->rows ? "" : LEAVE_BOTTOM_ROW, window.ws_row - 1U, window.ws_row,
                  window.ws_col - 1, text);
    line->rows = window.ws_row;
    draw(&sequence);
}

void status_line_hide(struct status_line *line)
{
    if (!line->rows)
        return;
    struct buffer sequence = {0};
    buffer_format(&sequence, SAVE_CURSOR SCROLL_ALL_ROWS CLEAR_ROW RESTORE_CURSOR, line->rows);
    line->rows = 0;
    draw(&sequence);
}
