/* Help, and a program's output. */
#include "render/terminal/pages.h"

#include "lib/base/scan.h"
#include "render/terminal/theme.h"

enum {
    KEY_COLUMNS = 18,
    TAB_STOP = 8,
    LIVE_HELP_LINES = 3,
};

static const struct {
    const char *keys, *meaning;
} help[] = {
    {"Tab, Shift-Tab", "the next or previous view"},
    {"h j k l, arrows", "move; down goes to the widest callee"},
    {"f b, g G", "a page down or up; the top or the bottom"},
    {"Enter", "zoom in; in a table, go to that function"},
    {"Esc, Backspace", "zoom out, all the way or by one frame"},
    {"/", "search with a regular expression; an empty one clears"},
    {"#", "search for the selected name"},
    {"n N", "the next or previous match, from the widest to the narrowest"},
    {"c", "the callers and callees of the selected function"},
    {"1 2", "order the table by total or by self"},
    {"o", "order frames by name or by width"},
    {"r", "reset the selection, zoom and search"},
    {"s", "save this view, in the format that the file name implies"},
    {"mouse", "click to select, again to zoom in, right-click to zoom out"},
    {"q, Ctrl-C", "quit"},
    {"z", "freeze the screen; sampling goes on"},
    {"w", "show everything, or only the last 5 seconds"},
    {"x", "count from zero; the outputs still get everything"},
};

int help_draw(bool is_live, int scroll, struct canvas *canvas, struct area area)
{
    int count = (int)COUNT_OF(help) - (is_live ? 0 : LIVE_HELP_LINES);
    if (area.height > count)
        area = (struct area){area.top + 1, count};
    scroll = MAX(MIN(scroll, count - area.height), 0);
    for (int row = 0; row < area.height; row++) {
        struct pen pen = canvas_pen(canvas, area.top + row);
        pen_write_right(pen_within(pen, canvas->width > 2 * KEY_COLUMNS ? KEY_COLUMNS : 0), STRONG,
                        slice_of(help[scroll + row].keys));
        if (pen.row->columns == 0)
            pen_say(pen, STRONG, help[scroll + row].keys);
        pen_say(pen, PLAIN, "  ");
        pen_say(pen, PLAIN, help[scroll + row].meaning);
    }
    return scroll;
}

/* Removes the sequences that set colours or erase the line, which programs send to any terminal. */
static void skip_decoration(struct slice *text)
{
    for (struct slice rest = *text; slice_strip_prefix(&rest, SLICE("\033["));) {
        while (rest.size && (rest.data[0] == ';' || (rest.data[0] >= '0' && rest.data[0] <= '9')))
            rest = slice_skip(rest, 1);
        if (!slice_strip_prefix(&rest, SLICE("m")) && !slice_strip_prefix(&rest, SLICE("K")))
            return;
        *text = rest;
    }
}

/* A progress line that redraws itself shows its last state. */
static void draw_output_line(struct pen pen, struct slice line)
{
    line = slice_trim_end(line);
    line = slice_skip(line, scan_through_last(line, '\r'));
    for (skip_decoration(&line); line.size && pen_room(pen); skip_decoration(&line)) {
        size_t size = 1;
        while (line.data[0] != '\t' && size < line.size && line.data[size] != '\t' &&
               line.data[size] != '\033')
            size++;
        if (line.data[0] == '\t')
            pen_fill(pen_within(pen, TAB_STOP - pen.row->columns % TAB_STOP), PLAIN, " ");
        else
            pen_write(pen, PLAIN, slice_take(line, size));
        line = slice_skip(line, size);
    }
}

int output_draw(struct slice output, int scroll, struct canvas *canvas, struct area area)
{
    struct slice above = output;
    int lines = 0;
    for (; above.size && lines - area.height < scroll; lines++)
        above.size -= scan_last_line(above).size;

    struct slice rest = slice_skip(output, above.size);
    for (int row = 0; row < area.height; row++)
        draw_output_line(canvas_pen(canvas, area.top + row), slice_split(&rest, '\n'));
    return MAX(lines - area.height, 0);
}
