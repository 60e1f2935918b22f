/* Drawing the still picture. */
#include "render/svg/still.h"

#include <math.h>

#include "render/label.h"
#include "render/svg/caption.h"
#include "render/svg/markup.h"

enum {
    MARGIN = 12,
    LINE_HEIGHT = 19,
    LABEL_INSET = 3,
    SWATCH_SIZE = 10,
    EMPTY_HEIGHT = 80,
    SPIRE_ROWS = 12,        /* the height that the rows of unlabelled spires share, in usual rows */
    LEAST_SPIRE_HEIGHT = 2, /* of one of them */
    LABEL_COLUMNS = 4,      /* in a narrower box, hardly any label fits */
};

/* Generous widths of a character in the header's fonts, which are not of fixed width. */
constexpr double TITLE_COLUMN = 10.5;
constexpr double TEXT_COLUMN = 6.7;

#define DARK_PAPER "#18181b"

enum ink {
    INK_PLAIN,
    INK_FAINT,
    INK_ALARM,
};

static const struct {
    const char *class_name;
    colour on_light, on_dark;
} inks[] = {
    [INK_PLAIN] = {"ink", LABEL_COLOUR, 0xf4f4f5},
    [INK_FAINT] = {"faint", 0x57534e, 0xa8a8b3},
    [INK_ALARM] = {"alarm", 0xb42318, 0xfca58f},
};

struct painter {
    struct buffer *out;
    const struct scene *scene;
    struct layout layout;
    double span;           /* the width between the margins */
    unsigned bottom;       /* of what has been drawn */
    uint32_t full_rows;    /* how many, from the root, have the usual height */
    unsigned spire_height; /* of each of the others */
    struct label_forms forms;
    struct buffer words;
};

/* Colours follow the reader's theme unless the user chose any. */
static bool follows_theme(const struct svg_options *options)
{
    return !options->background.chosen && !options->text_colour.chosen;
}

/* Inlined in a page, a style applies to all of it: so this holds nothing that options change. */
static void add_dark_style(struct buffer *out)
{
    buffer_add_string(out, "<style>@media (prefers-color-scheme:dark){"
                           ".cflame:root:has(.paper){background:" DARK_PAPER "}"
                           ".cflame .paper{fill:" DARK_PAPER "}");
    for (size_t i = 0; i < COUNT_OF(inks); i++)
        buffer_format(out, ".cflame .%s{fill:#%06x}", inks[i].class_name, inks[i].on_dark);
    buffer_add_string(out, "}</style>\n");
}

static void set_ink(struct painter *painter, enum ink ink)
{
    const struct svg_options *options = &painter->scene->options;
    colour usual = scene_is_dark(painter->scene) ? inks[ink].on_dark : inks[ink].on_light;
    markup_set_colour(painter->out, "fill",
                      options->text_colour.chosen ? options->text_colour.value : usual);
    if (follows_theme(options))
        markup_set_text(painter->out, "class", slice_of(inks[ink].class_name));
}

static void open_text(struct buffer *out, double x, double y)
{
    buffer_add(out, SLICE("<text"));
    markup_set_length(out, "x", x);
    markup_set_length(out, "y", y);
}

static void close_text(struct buffer *out, struct slice text)
{
    buffer_add_byte(out, '>');
    markup_add_text(out, text);
    buffer_add(out, SLICE("</text>"));
}

static void add_rectangle(struct buffer *out, double x, double y, double width, double height,
                          colour fill)
{
    buffer_add(out, SLICE("<rect"));
    markup_set_length(out, "x", x);
    markup_set_length(out, "y", y);
    markup_set_length(out, "width", width);
    markup_set_length(out, "height", height);
    markup_set_colour(out, "fill", fill);
    buffer_add_string(out, width >= 10 && height >= 6 ? " rx=\"1.5\"/>" : "/>");
}

/* Draws `text` on as many lines as it needs, broken between its items. */
static void draw_lines(struct painter *painter, struct slice text, enum ink ink)
{
    size_t room = (size_t)(painter->span / TEXT_COLUMN);
    while (text.size) {
        struct slice line = text;
        for (const char *gap = slice_find(text, SLICE(CAPTION_SEPARATOR)); gap && text.size > room;
             gap = slice_find(slice_between(gap + 1, slice_end(text)), SLICE(CAPTION_SEPARATOR)))
            if (line.size == text.size || gap <= text.data + room)
                line = slice_between(text.data, gap);
        text = slice_skip(text, line.size + strlen(CAPTION_SEPARATOR));

        painter->bottom += LINE_HEIGHT;
        open_text(painter->out, MARGIN, painter->bottom);
        set_ink(painter, ink);
        close_text(painter->out, line);
    }
}

static double legend_item_width(const struct legend_item *item)
{
    double width = SWATCH_SIZE + 19;
    for (const char *letter = item->meaning; *letter; letter++)
        width += strchr(" :IJfijlrt", *letter) ? 4 : *letter == 'm' || *letter == 'w' ? 10.5 : 7.3;
    return width;
}

/* Beside the title if there is room, and otherwise on lines of its own. */
static void draw_legend(struct painter *painter, double title_width, unsigned title_line)
{
    const struct scene *scene = painter->scene;
    double right = MARGIN + painter->span, x = right + 12;
    for (size_t i = 0; i < scene->legend.count; i++)
        x -= legend_item_width(&scene->legend.items[i]);
    bool beside_title = x > title_width + 3 * MARGIN;
    x = beside_title ? x : right;

    for (size_t i = 0; i < scene->legend.count; i++) {
        const struct legend_item *item = &scene->legend.items[i];
        if (!beside_title && x + legend_item_width(item) > right) {
            x = MARGIN;
            painter->bottom += LINE_HEIGHT;
        }
        unsigned y = beside_title ? title_line : painter->bottom;
        add_rectangle(painter->out, x, y - 9, SWATCH_SIZE, SWATCH_SIZE, item->swatch);
        open_text(painter->out, x + SWATCH_SIZE + 5, y);
        set_ink(painter, INK_FAINT);
        close_text(painter->out, slice_of(item->meaning));
        x += legend_item_width(item);
    }
}

static void draw_header(struct painter *painter)
{
    const struct scene *scene = painter->scene;
    struct buffer *out = painter->out, *words = &painter->words;
    buffer_add_string(out, "<g font-family=\"system-ui,sans-serif\" font-size=\"12\" "
                           "xml:space=\"preserve\">");

    unsigned title_line = painter->bottom = MARGIN + 15;
    struct label_forms title = {.items = {caption_title(scene)}, .count = 1};
    label_add_fitted(words, &title, (size_t)(painter->span / TITLE_COLUMN));
    double title_width = TITLE_COLUMN * (double)words->size;
    open_text(out, MARGIN, title_line);
    buffer_add_string(out, " font-size=\"17\" font-weight=\"600\"");
    set_ink(painter, INK_PLAIN);
    close_text(out, buffer_slice(words));

    draw_lines(painter, slice_of(scene->options.subtitle ?: ""), INK_PLAIN);
    words->size = 0;
    caption_add_summary(words, scene);
    draw_lines(painter, buffer_slice(words), INK_FAINT);
    words->size = 0;
    caption_add_warnings(words, scene);
    draw_lines(painter, buffer_slice(words), INK_ALARM);
    draw_legend(painter, title_width, title_line);
    painter->bottom += MARGIN;

    if (painter->layout.boxes.count == 0) {
        open_text(out, MARGIN + painter->span / 2, painter->bottom + EMPTY_HEIGHT / 2.0);
        buffer_add_string(out, " font-size=\"15\" text-anchor=\"middle\"");
        set_ink(painter, INK_FAINT);
        close_text(out, profile_is_empty(scene->profile)
                            ? SLICE("No samples were recorded.")
                            : SLICE("Every sample has a weight of 0."));
        painter->bottom += EMPTY_HEIGHT;
    }
    buffer_add_string(out, "</g>\n");
}

static double columns_in(const struct svg_options *options, double width)
{
    return (width - LABEL_INSET - 1) / (options->font_size * options->font_width);
}

/* One rare, deep stack would otherwise push the whole graph off the reader's screen. */
static void lower_spires(struct painter *painter)
{
    const struct scene *scene = painter->scene;
    const struct layout *layout = &painter->layout;
    for (size_t i = 0; i < layout->boxes.count; i++) {
        const struct box *box = &layout->boxes.items[i];
        if (columns_in(&scene->options, box->width * painter->span) >= LABEL_COLUMNS)
            painter->full_rows = MAX(painter->full_rows, scene->outline.rows[box->row].depth + 1);
    }
    unsigned usual = scene->options.row_height, spire_rows = layout->depth - painter->full_rows;
    painter->spire_height = SPIRE_ROWS * usual / MAX(spire_rows, 1);
    painter->spire_height = MIN(MAX(painter->spire_height, LEAST_SPIRE_HEIGHT), usual);
}

/* The height of the first `count` rows from the root. */
static unsigned height_of_rows(const struct painter *painter, uint32_t count)
{
    uint32_t full = MIN(count, painter->full_rows);
    return full * painter->scene->options.row_height + (count - full) * painter->spire_height;
}

static colour fill_of(const struct scene *scene, const struct box *box)
{
    double after = (double)box->total.weight, before = (double)box->total_before;
    const struct look *look = &scene->looks[scene->outline.rows[box->row].entry];
    if (scene->colouring == COLOUR_BY_NAME)
        return look->fill;
    double place =
        scene->colouring == COLOUR_BY_WIDTH
            ? MIN(box->width, 1)
            : (change_beyond_noise(before, after, look->noise.total) / MAX(after, before) + 1) / 2;
    return scene->ramp[lround(place * (RAMP_STEPS - 1))];
}

/* A bar along the box's lower edge, as long as the change in the function's own weight. */
static void draw_self_change(struct painter *painter, const struct box *box, double right, double y)
{
    const struct scene *scene = painter->scene;
    double level = scene->looks[scene->outline.rows[box->row].entry].noise.self;
    double change = change_beyond_noise((double)box->self_before, (double)box->self, level);
    double width = fabs(change) / painter->layout.whole * painter->span - 0.5;
    if (width >= 0.5)
        add_rectangle(painter->out, right - width, y + scene->options.row_height - 3, width, 2,
                      change < 0 ? scene->self_shrank : scene->self_grew);
}

static void draw_label(struct painter *painter, uint32_t entry, double x, double y, double width)
{
    const struct scene *scene = painter->scene;
    const struct svg_options *options = &scene->options;
    double columns = columns_in(options, width);
    if (columns < 1)
        return;
    label_forms_set(&painter->forms, scene_label(scene, entry), scene_name(scene, entry));
    painter->words.size = 0;
    label_add_fitted(&painter->words, &painter->forms, (size_t)MIN(columns, 1e6));
    if (painter->words.size == 0)
        return;
    open_text(painter->out, x + LABEL_INSET,
              round(y + (options->row_height - 1) / 2.0 + options->font_size * 0.35));
    close_text(painter->out, buffer_slice(&painter->words));
}

static void add_title(struct painter *painter, const struct box *box, uint32_t entry)
{
    struct slice chosen = painter->scene->looks[entry].title;
    struct buffer *words = &painter->words;
    words->size = 0;
    buffer_add(words, scene_label(painter->scene, entry));
    buffer_add(words, SLICE(" ("));
    caption_add_figures(words, painter->scene, box);
    buffer_add_byte(words, ')');
    buffer_add(painter->out, SLICE("<title>"));
    markup_add_text(painter->out, chosen.size ? chosen : buffer_slice(words));
    buffer_add(painter->out, SLICE("</title>"));
}

static void draw_box(struct painter *painter, const struct box *box)
{
    const struct scene *scene = painter->scene;
    const struct outline_row *row = &scene->outline.rows[box->row];
    const struct look *look = &scene->looks[row->entry];
    struct buffer *out = painter->out;

    buffer_add(out, look->link.size ? SLICE("<a") : SLICE("<g"));
    if (look->link.size) {
        markup_set_text(out, "href", look->link);
        markup_set_text(out, "target", look->target.size ? look->target : SLICE("_top"));
    }
    if (look->class_name.size)
        markup_set_text(out, "class", look->class_name);
    buffer_add_byte(out, '>');
    add_title(painter, box, row->entry);

    unsigned near = height_of_rows(painter, row->depth),
             far = height_of_rows(painter, row->depth + 1);
    unsigned height = far - near, whole = height_of_rows(painter, painter->layout.depth);
    double x = MARGIN + box->start * painter->span;
    double y = painter->bottom + (scene->options.inverted ? near : whole - far);
    double width = box->width * painter->span;
    width -= MIN(width / 4, 0.5); /* a seam between neighbours */
    add_rectangle(out, x, y, width, MAX(height - 1, 1), fill_of(scene, box));
    if (height == scene->options.row_height) {
        if (scene->colouring == COLOUR_BY_CHANGE)
            draw_self_change(painter, box, x + width, y);
        draw_label(painter, row->entry, x, y, width);
    }
    buffer_add(out, look->link.size ? SLICE("</a>\n") : SLICE("</g>\n"));
}

static void draw_boxes(struct painter *painter)
{
    const struct svg_options *options = &painter->scene->options;
    struct buffer *out = painter->out;
    buffer_add_string(out, "<g");
    markup_set_text(out, "font-family", slice_of(options->font));
    markup_set_length(out, "font-size", options->font_size);
    markup_set_colour(out, "fill", LABEL_COLOUR);
    if (options->stroke_colour.chosen) {
        markup_set_colour(out, "stroke", options->stroke_colour.value);
        buffer_add_string(out, " class=\"outlined\"><style>.cflame .outlined text{stroke:none}"
                               "</style");
    }
    buffer_add_string(out, ">\n");
    for (size_t i = 0; i < painter->layout.boxes.count; i++)
        draw_box(painter, &painter->layout.boxes.items[i]);
    buffer_add_string(out, "</g>\n");
    painter->bottom += height_of_rows(painter, painter->layout.depth) + MARGIN;
}

static double least_share(const struct svg_options *options)
{
    struct least_width least = options->least_width;
    return (least.chosen ? least.value : 1) / (least.is_percent ? 100 : options->width);
}

unsigned still_draw(struct buffer *out, const struct scene *scene)
{
    const struct svg_options *options = &scene->options;
    struct painter painter = {.out = out, .scene = scene, .span = options->width - 2 * MARGIN};
    layout_init(&painter.layout, scene, least_share(options));
    lower_spires(&painter);

    add_dark_style(out);
    buffer_add_string(out, "<g class=\"still\"><rect width=\"100%\" height=\"100%\"");
    markup_set_colour(out, "fill",
                      options->background.chosen ? options->background.value : 0xffffff);
    buffer_add_string(out, follows_theme(options) ? " class=\"paper\"/>\n" : "/>\n");
    draw_header(&painter);
    draw_boxes(&painter);
    buffer_add_string(out, "</g>\n");

    buffer_deinit(&painter.words);
    label_forms_deinit(&painter.forms);
    layout_deinit(&painter.layout);
    return painter.bottom;
}
