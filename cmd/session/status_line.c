/* A line of progress on the terminal's bottom row, drawn with VT100 sequences. */
#include "cmd/session/status_line.h"

#include <fcntl.h>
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
#define CLEAR_BOTTOM_ROW "\033[999;1H\033[2K" /* the cursor stops at the edge */
#define CLEAR_BELOW "\033[J"
#define GIVE_ROW_BACK SAVE_CURSOR SCROLL_ALL_ROWS CLEAR_BOTTOM_ROW RESTORE_CURSOR

/* What the keeper is told. */
#define ROW_TAKEN "+"
#define ROW_FREE "-"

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

/* If cflame is killed, the terminal would keep a frozen row until somebody resets it. */
static void keep_terminal([[maybe_unused]] pid_t unused)
{
    setpgid(0, 0);
    bool taken = false;
    for (char news; read(STDIN_FILENO, &news, 1) == 1;)
        taken = news == *ROW_TAKEN;
    if (taken)
        descriptor_write(open("/dev/tty", O_WRONLY), SLICE(GIVE_ROW_BACK));
}

struct error *status_line_init(struct status_line *line)
{
    return isatty(STDERR_FILENO) ? helper_start(&line->keeper, "terminal-keeper", keep_terminal, 0)
                                 : nullptr;
}

void status_line_show(struct status_line *line, const char *text)
{
    struct winsize window;
    bool fits = has_room(&window);
    if (!fits || window.ws_row != line->rows)
        status_line_hide(line);
    if (!fits)
        return;
    if (!line->rows)
        descriptor_write(line->keeper.socket, SLICE(ROW_TAKEN));

    /* In one write, which the workload's output cannot split. */
    char *sequence = memory_format(
        "%s" SAVE_CURSOR SCROLL_ROWS_UP_TO CLEAR_BOTTOM_ROW "%.*s" RESTORE_CURSOR,
        line->rows ? "" : LEAVE_BOTTOM_ROW, window.ws_row - 1U, window.ws_col - 1, text);
    descriptor_write(STDERR_FILENO, slice_of(sequence));
    free(sequence);
    line->rows = window.ws_row;
    line->was_shown = true;
}

void status_line_hide(struct status_line *line)
{
    if (!line->rows)
        return;
    descriptor_write(STDERR_FILENO, SLICE(GIVE_ROW_BACK));
    descriptor_write(line->keeper.socket, SLICE(ROW_FREE));
    line->rows = 0;
}

void status_line_end(struct status_line *line)
{
    /* A pager that has had the screen puts back what was on it before, our text included. */
    struct winsize window;
    if (line->was_shown && !line->rows && has_room(&window))
        descriptor_write(STDERR_FILENO, SLICE(CLEAR_BELOW));
    status_line_hide(line);
}

void status_line_deinit(struct status_line *line)
{
    helper_stop(&line->keeper);
}
