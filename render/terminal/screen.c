/* The terminal, through ncurses.
 *
 * Curses decodes the keys and the mouse, and terminfo says how to draw. Its windows are not used:
 * they have no true colour on the terminals that most people have, which say so only in COLORTERM.
 * So what curses itself would draw goes nowhere. */
#include "render/terminal/screen.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "render/terminal/ink.h"
#include "render/terminal/takeover.h"

#ifndef BUTTON5_PRESSED /* the system's ncurses on macOS cannot tell the wheel's other way */
#define BUTTON5_PRESSED 0
#endif

enum {
    ESCAPE_PATIENCE = 25 /* milliseconds in which the rest of a key's sequence must come */
};

static struct {
    FILE *terminal, *nowhere;
    int bell[2];
    bool hung_up;
    enum colour_depth depth;
    struct buffer enter, leave, update, row;
    ARRAY(MEVENT) mouse_events; /* not yet handled; the oldest is last */
    ARRAY(struct buffer) shown; /* what was last sent for each row */
} screen;

/* ---- Speaking the terminal's language ---- */

static char *capability(const char *name)
{
    char *text = tigetstr((char *)name);
    return (intptr_t)text == -1 ? nullptr : text;
}

/* Leaves out delays, such as "$<5>", which only hardware terminals needed. */
static void add_command(struct buffer *out, const char *name, long first, long second)
{
    char *text = capability(name);
    if (text && strchr(text, '%'))
        text = tparm(text, first, second, 0L, 0L, 0L, 0L, 0L, 0L, 0L);
    for (struct slice rest = slice_of(text ?: ""); rest.size;) {
        const char *delay = slice_find(rest, SLICE("$<")) ?: slice_end(rest);
        buffer_add(out, slice_between(rest.data, delay));
        rest = slice_between(delay, slice_end(rest));
        slice_split(&rest, '>');
    }
}

static void add_commands(struct buffer *out, const char *names)
{
    for (struct slice rest = slice_of(names); rest.size;) {
        char name[8];
        struct slice word = slice_take_word(&rest);
        snprintf(name, sizeof name, "%.*s", SLICE_ARGS(word));
        add_command(out, name, 0, 0);
    }
}

static void add_mouse_reporting(struct buffer *out, bool on)
{
    if (capability("XM"))
        add_command(out, "XM", on, 0);
    else if (capability("kmous"))
        buffer_add_string(out, on ? "\033[?1000h" : "\033[?1000l");
}

static void add_colour(struct buffer *out, colour value, bool is_fill)
{
    if (!value || screen.depth == NO_COLOURS)
        return;
    if (screen.depth == TRUE_COLOURS) {
        buffer_format(out, "\033[%d;2;%u;%u;%um", is_fill ? 48 : 38, value >> 16, value >> 8 & 0xff,
                      value & 0xff);
        return;
    }
    int index = screen.depth == INDEXED_COLOURS ? indexed_colour(value)
                                                : basic_colour(value) % tigetnum("colors");
    add_command(out, is_fill ? "setab" : "setaf", index, 0);
}

static void add_style(struct buffer *out, struct style style)
{
    static const char *const emphases[] = {"bold", "dim", "smul", "rev"}; /* by bit */
    unsigned emphasis = style.emphasis | (screen.depth == NO_COLOURS ? style.colourless : 0);
    add_command(out, "sgr0", 0, 0);
    for (size_t bit = 0; bit < COUNT_OF(emphases); bit++)
        if (emphasis >> bit & 1)
            add_command(out, emphases[bit], 0, 0);
    add_colour(out, style.text, false);
    add_colour(out, style.fill, true);
}

static void add_row(struct buffer *out, const struct canvas *canvas, int index)
{
    const struct canvas_row *row = &canvas->rows.items[index];
    add_command(out, "cup", index, 0);
    for (size_t i = 0, start = 0; i < row->runs.count; start = row->runs.items[i++].end) {
        add_style(out, row->runs.items[i].style);
        buffer_add(out,
                   slice_between(row->text.data + start, row->text.data + row->runs.items[i].end));
    }
    add_commands(out, row->columns < canvas->width ? "sgr0 el" : "sgr0");
}

/* ---- Opening and closing ---- */

/* Curses would keep its own handlers for these, wherever there is none yet. */
static bool start_curses(void)
{
    static const int wanted[] = {SIGINT, SIGTERM, SIGTSTP, SIGWINCH};
    struct sigaction before[COUNT_OF(wanted)];
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        sigaction(wanted[i], nullptr, &before[i]);
    bool has_started = newterm(nullptr, screen.nowhere, screen.terminal) != nullptr;
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        sigaction(wanted[i], &before[i], nullptr);
    return has_started;
}

struct error *screen_init(void)
{
    screen.terminal = fopen("/dev/tty", "r+e");
    if (!screen.terminal)
        return error_new("there is no terminal to draw on");
    screen.nowhere = fopen("/dev/null", "we");
    if (!screen.nowhere || pipe(screen.bell) != 0)
        return error_system(errno, "cannot set the screen up");
    for (size_t i = 0; i < COUNT_OF(screen.bell); i++) {
        fcntl(screen.bell[i], F_SETFD, FD_CLOEXEC);
        fcntl(screen.bell[i], F_SETFL, O_NONBLOCK);
    }
    if (!start_curses() || !capability("cup"))
        return error_new("TERM is '%s', which is not a terminal that can be drawn on (most are "
                         "like TERM=xterm-256color)",
                         getenv("TERM") ?: "");

    noecho();
    meta(stdscr, true); /* curses cannot see that the terminal has 8 bits, and would drop one */
    keypad(stdscr, true);
    nodelay(stdscr, true);
    set_escdelay(ESCAPE_PATIENCE);
    mousemask(BUTTON1_PRESSED | BUTTON3_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED |
                  BUTTON1_RELEASED | BUTTON3_RELEASED,
              nullptr);
    mouseinterval(0);
    screen.depth = colour_depth_for(tigetnum("colors"));

    /* Without automatic margins, a character that is wider than we think spoils only its row. */
    add_commands(&screen.enter, "smcup smkx civis rmam");
    add_mouse_reporting(&screen.enter, true);
    add_mouse_reporting(&screen.leave, false);
    add_commands(&screen.leave,
                 capability("rmcup") ? "sgr0 smam cnorm rmkx rmcup" : "sgr0 smam cnorm rmkx clear");
    return nullptr;
}

static void forget_shown(void)
{
    for (size_t i = 0; i < screen.shown.count; i++)
        buffer_deinit(&screen.shown.items[i]);
    ARRAY_FREE(&screen.shown);
}

/* The bell stays open, since a handler on another thread may be about to ring it. Curses keeps its
 * screen until exit too, since delscreen() in ncurses 6.6 leaks a part of it. */
void screen_deinit(void)
{
    if (screen.nowhere)
        fclose(screen.nowhere);
    if (screen.terminal)
        fclose(screen.terminal);
    forget_shown();
    ARRAY_FREE(&screen.mouse_events);
    buffer_deinit(&screen.enter);
    buffer_deinit(&screen.leave);
    buffer_deinit(&screen.update);
    buffer_deinit(&screen.row);
}

void screen_open(int errors)
{
    takeover_begin((struct takeover){fileno(screen.terminal), errors, buffer_slice(&screen.enter),
                                     buffer_slice(&screen.leave), screen_wake});
}

void screen_close(void)
{
    takeover_end();
}

bool screen_is_lost(void)
{
    return screen.hung_up || takeover_has_ended();
}

/* ---- Drawing ---- */

void screen_prepare(struct canvas *canvas)
{
    if (takeover_was_disturbed())
        forget_shown();
    struct winsize size = {0};
    ioctl(fileno(screen.terminal), TIOCGWINSZ, &size);
    canvas_clear(canvas, size.ws_col ?: COLS, size.ws_row ?: LINES);
}

void screen_show(const struct canvas *canvas)
{
    screen.update.size = 0;
    ARRAY_EXTEND(&screen.shown, (size_t)canvas->height);
    for (int i = 0; i < canvas->height; i++) {
        struct buffer *shown = &screen.shown.items[i];
        screen.row.size = 0;
        add_row(&screen.row, canvas, i);
        if (slice_equal(buffer_slice(shown), buffer_slice(&screen.row)))
            continue;
        shown->size = 0;
        buffer_add(shown, buffer_slice(&screen.row));
        buffer_add(&screen.update, buffer_slice(&screen.row));
    }
    takeover_write(buffer_slice(&screen.update));
}

/* ---- Events ---- */

void screen_wake(void)
{
    /* If it is full, it has rung already. */
    [[maybe_unused]] ssize_t rung = write(screen.bell[1], "!", 1);
}

void screen_wait(uint64_t timeout)
{
    struct pollfd sources[] = {{fileno(screen.terminal), POLLIN}, {screen.bell[0], POLLIN}};
    poll(sources, COUNT_OF(sources), timeout ? (int)(timeout / MILLISECOND) : -1);
    screen.hung_up |= (sources[0].revents & (POLLHUP | POLLERR)) != 0;
    char rings[64];
    while (read(screen.bell[0], rings, sizeof rings) == sizeof rings)
        continue;
}

/* Reports that arrive together, as a tap's press and release do, make a single KEY_MOUSE, and
 * curses hands them out newest first. */
static struct event mouse_event(void)
{
    for (MEVENT report; getmouse(&report) == OK;)
        ARRAY_PUSH(&screen.mouse_events, report);
    if (screen.mouse_events.count == 0)
        return (struct event){0};
    MEVENT mouse = screen.mouse_events.items[--screen.mouse_events.count];
    int key = mouse.bstate & BUTTON1_PRESSED   ? CLICK
              : mouse.bstate & BUTTON3_PRESSED ? RIGHT_CLICK
              : mouse.bstate & BUTTON4_PRESSED ? WHEEL_UP
              : mouse.bstate & BUTTON5_PRESSED ? WHEEL_DOWN
                                               : 0;
    return (struct event){key, mouse.x, mouse.y};
}

/* Its key is 0 if it means nothing to us. */
static struct event event_of(int code)
{
    static const struct {
        int code, key;
    } keys[] = {
        {KEY_UP, PRESS_UP},         {KEY_DOWN, PRESS_DOWN},
        {KEY_LEFT, PRESS_LEFT},     {KEY_RIGHT, PRESS_RIGHT},
        {KEY_PPAGE, PRESS_PAGE_UP}, {KEY_NPAGE, PRESS_PAGE_DOWN},
        {KEY_HOME, PRESS_HOME},     {KEY_END, PRESS_END},
        {KEY_BTAB, PRESS_BACK_TAB}, {KEY_BACKSPACE, PRESS_BACKSPACE},
        {'\b', PRESS_BACKSPACE},    {KEY_ENTER, PRESS_ENTER},
        {'\r', PRESS_ENTER},
    };
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i].code == code)
            return (struct event){keys[i].key};
    return code == KEY_MOUSE ? mouse_event() : (struct event){code <= UINT8_MAX ? code : 0};
}

static int next_code(void)
{
    return screen.mouse_events.count ? KEY_MOUSE : getch();
}

bool screen_next_event(struct event *event)
{
    for (int code; !screen_is_lost() && (code = next_code()) != ERR;) {
        *event = event_of(code);
        if (event->key == CONTROL('Z'))
            kill(0, SIGTSTP); /* the whole job, as the terminal would */
        else if (event->key == CONTROL('L'))
            forget_shown();
        else if (event->key)
            return true;
    }
    return false;
}
