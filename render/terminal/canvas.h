/* What the screen should show: rows of styled text, each written from left to right.
 *
 * Any bytes may be written. The canvas holds only printable UTF-8, and no row is ever wider than
 * the canvas. */
#pragma once

#include "lib/base/buffer.h"
#include "render/palette.h"

enum emphasis {
    BOLD = 1,
    FAINT = 2,
    UNDERLINED = 4,
    INVERSE = 8,
};

/* All zeroes is the terminal's own look. */
struct style {
    colour text, fill;   /* 0 for the terminal's own */
    unsigned emphasis;   /* always shown */
    unsigned colourless; /* more emphasis, which stands in for the colours where there are none */
};

struct run {
    struct style style;
    size_t end; /* in the row's text */
};

struct canvas_row {
    struct buffer text;
    ARRAY(struct run) runs;
    int columns;
};

/* All zeroes is an empty canvas. */
struct canvas {
    int width, height;
    ARRAY(struct canvas_row) rows;
    struct buffer scratch;
};

/* Writes on one row, up to a margin. */
struct pen {
    struct canvas *canvas;
    struct canvas_row *row;
    int margin;
};

void canvas_clear(struct canvas *canvas, int width, int height);
void canvas_deinit(struct canvas *canvas);

/* `row` must be on the canvas. The margin is its right edge. */
struct pen canvas_pen(struct canvas *canvas, int row);

/* The same pen, for at most `columns` more. */
struct pen pen_within(struct pen pen, int columns);

static inline int pen_room(struct pen pen)
{
    return MAX(pen.margin - pen.row->columns, 0);
}

/* Writes as much as fits. */
void pen_write(struct pen pen, struct style style, struct slice text);
void pen_say(struct pen pen, struct style style, const char *text);

/* Writes against the margin, after blanks. */
void pen_write_right(struct pen pen, struct style style, struct slice text);

/* Repeats a character, one column wide, up to the margin. */
void pen_fill(struct pen pen, struct style style, const char *character);
