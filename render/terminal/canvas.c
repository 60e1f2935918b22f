/* Rows of styled text. */
#include "render/terminal/canvas.h"

#include "lib/base/text.h"

enum {
    MOST_BYTES_A_COLUMN = 16 /* with combining marks, which take no room */
};

void canvas_clear(struct canvas *canvas, int width, int height)
{
    canvas->width = width;
    canvas->height = height;
    ARRAY_EXTEND(&canvas->rows, (size_t)height);
    for (int i = 0; i < height; i++) {
        struct canvas_row *row = &canvas->rows.items[i];
        row->text.size = row->runs.count = 0;
        row->columns = 0;
    }
}

void canvas_deinit(struct canvas *canvas)
{
    for (size_t i = 0; i < canvas->rows.count; i++) {
        buffer_deinit(&canvas->rows.items[i].text);
        ARRAY_FREE(&canvas->rows.items[i].runs);
    }
    ARRAY_FREE(&canvas->rows);
    buffer_deinit(&canvas->scratch);
}

struct pen canvas_pen(struct canvas *canvas, int row)
{
    return (struct pen){canvas, &canvas->rows.items[row], canvas->width};
}

struct pen pen_within(struct pen pen, int columns)
{
    pen.margin = MIN(pen.margin, pen.row->columns + columns);
    return pen;
}

static void end_run(struct canvas_row *row, struct style style)
{
    size_t count = row->runs.count;
    if (count && memcmp(&row->runs.items[count - 1].style, &style, sizeof style) == 0)
        row->runs.items[count - 1].end = row->text.size;
    else if (row->text.size > (count ? row->runs.items[count - 1].end : 0))
        ARRAY_PUSH(&row->runs, (struct run){style, row->text.size});
}

void pen_write(struct pen pen, struct style style, struct slice text)
{
    struct buffer *printable = &pen.canvas->scratch;
    printable->size = 0;
    text_add_printable(printable, slice_take(text, (size_t)pen_room(pen) * MOST_BYTES_A_COLUMN));
    for (struct slice rest = buffer_slice(printable); rest.size;) {
        struct character character = text_next(&rest);
        if (character.columns > pen_room(pen))
            break;
        buffer_add(&pen.row->text, character.bytes);
        pen.row->columns += character.columns;
    }
    end_run(pen.row, style);
}

void pen_say(struct pen pen, struct style style, const char *text)
{
    pen_write(pen, style, slice_of(text));
}

void pen_write_right(struct pen pen, struct style style, struct slice text)
{
    pen_fill(pen_within(pen, pen_room(pen) - (int)text_columns(text)), style, " ");
    pen_write(pen, style, text);
}

void pen_fill(struct pen pen, struct style style, const char *character)
{
    for (; pen_room(pen); pen.row->columns++)
        buffer_add_string(&pen.row->text, character);
    end_run(pen.row, style);
}
