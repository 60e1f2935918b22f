/* Reading --nameattr files, and keeping palette.map. */
#include "render/svg/overrides.h"

#include <errno.h>

#include "lib/base/byte_order_mark.h"
#include "lib/base/decode.h"

#define PALETTE_MAP "palette.map"

enum {
    LARGEST_FILE = 64 << 20
};

struct entry_range {
    uint32_t first, end;
};

typedef struct error *line_handler(struct scene *scene, struct slice line, void *context);

/* The catalog entries with this label, which may end in a suffix such as "_[k]". */
static struct entry_range entries_named(const struct scene *scene, struct slice name)
{
    for (int kind = 0; kind < FRAME_KIND_COUNT; kind++)
        if (frame_suffixes[kind])
            slice_strip_suffix(&name, slice_of(frame_suffixes[kind]));

    uint32_t count = (uint32_t)scene->catalog.entries.count;
    struct entry_range range = {1, count};
    while (range.first < range.end) {
        uint32_t middle = range.first + (range.end - range.first) / 2;
        if (slice_compare(scene_label(scene, middle), name) < 0)
            range.first = middle + 1;
        else
            range.end = middle;
    }
    while (range.end < count && slice_equal(scene_label(scene, range.end), name))
        range.end++;
    return range;
}

static struct error *for_each_line(struct scene *scene, const char *path, line_handler *handle,
                                   void *context)
{
    struct input input;
    TRY(input_open(&input, path));
    struct slice text = SLICE("");
    struct error *error = input_decode(&input) ?: input_peek(&input, LARGEST_FILE + 1, &text);
    if (!error && text.size > LARGEST_FILE)
        error = error_new("%s passes the limit of 64 MiB", path);
    struct slice rest = arena_copy(&scene->texts, text);
    input_close(&input);

    for (size_t number = 1; !error && rest.size; number++) {
        struct slice line = slice_trim(skip_byte_order_mark(slice_split(&rest, '\n')));
        if (memchr(line.data, '\r', line.size))
            error = error_new("%s: line %zu ends in a carriage return alone", path, number);
        else if (line.size)
            error = error_context(handle(scene, line, context), "%s: line %zu", path, number);
    }
    return error;
}

/* Only web links and relative ones: a "javascript:" link would turn text into code. */
static bool is_safe_link(struct slice link)
{
    for (size_t i = 0; i < link.size && !strchr("/?#", link.data[i]); i++)
        if (link.data[i] == ':')
            return slice_starts_with(link, SLICE("http:")) ||
                   slice_starts_with(link, SLICE("https:")) ||
                   slice_starts_with(link, SLICE("file:"));
    return true;
}

/* "NAME<tab>KEY=VALUE<tab>KEY=VALUE" */
static struct error *apply_attributes(struct scene *scene, struct slice line,
                                      [[maybe_unused]] void *context)
{
    struct entry_range range = entries_named(scene, slice_split(&line, '\t'));
    if (line.size == 0)
        return error_new("expected a name, a tab and attributes such as href=URL");
    while (line.size) {
        struct slice value = slice_split(&line, '\t'), key = slice_split(&value, '=');
        bool is_link = slice_equal(key, SLICE("href")) || slice_equal(key, SLICE("xlink:href"));
        if (is_link && !is_safe_link(value))
            return error_new("a link must be relative, or start with http:, https: or file:");
        for (uint32_t entry = range.first; entry < range.end; entry++) {
            struct look *look = &scene->looks[entry];
            if (is_link)
                look->link = value;
            else if (slice_equal(key, SLICE("title")))
                look->title = value;
            else if (slice_equal(key, SLICE("target")))
                look->target = value;
            else if (slice_equal(key, SLICE("class")))
                look->class_name = value;
        }
    }
    return nullptr;
}

static bool parse_rgb(struct slice text, colour *result)
{
    if (!slice_strip_prefix(&text, SLICE("rgb(")) || !slice_strip_suffix(&text, SLICE(")")))
        return false;
    *result = 0;
    for (int channel = 0; channel < 3; channel++) {
        struct slice digits = slice_trim(slice_split(&text, ','));
        char *end = nullptr; /* a comma or the bracket stops the number */
        unsigned long value = digits.size ? strtoul(digits.data, &end, 10) : 0;
        if (end != slice_end(digits) || value > 255)
            return false;
        *result = *result << 8 | (colour)value;
    }
    return text.size == 0;
}

struct palette_map {
    struct output output;
    bool *listed; /* by catalog entry */
};

/* "NAME->rgb(R,G,B)" */
static struct error *apply_colour(struct scene *scene, struct slice line, void *context)
{
    struct palette_map *map = context;
    const char *arrow_head = slice_find_last(line, '>') ?: line.data;
    struct slice name = slice_between(line.data, arrow_head);
    colour fill;
    if (!parse_rgb(slice_skip(line, name.size + 1), &fill) ||
        !slice_strip_suffix(&name, SLICE("-")))
        return error_new("expected NAME->rgb(R,G,B)");

    struct entry_range range = entries_named(scene, name);
    for (uint32_t entry = range.first; entry < range.end; entry++) {
        scene->looks[entry].fill = fill;
        map->listed[entry] = true;
    }
    buffer_add(&map->output.buffer, line);
    buffer_add_byte(&map->output.buffer, '\n');
    return nullptr;
}

static void list_new_colours(const struct scene *scene, struct palette_map *map)
{
    for (uint32_t entry = 1; entry < scene->catalog.entries.count; entry++) {
        struct slice label = scene_label(scene, entry);
        if (map->listed[entry] || slice_equal(label, scene_label(scene, entry - 1)))
            continue;
        colour fill = scene->looks[entry].fill;
        buffer_add(&map->output.buffer, label);
        buffer_format(&map->output.buffer, "->rgb(%u,%u,%u)\n", fill >> 16, fill >> 8 & 255,
                      fill & 255);
    }
}

static struct error *keep_palette_map(struct scene *scene)
{
    struct palette_map map;
    TRY(output_open(&map.output, PALETTE_MAP, 0666));
    map.listed = memory_zeroed(scene->catalog.entries.count, sizeof *map.listed);
    struct error *error = for_each_line(scene, PALETTE_MAP, apply_colour, &map);
    list_new_colours(scene, &map);
    free(map.listed);
    if (error && error->system_code != ENOENT) {
        output_discard(&map.output);
        return error;
    }
    error_free(error);
    return output_commit(&map.output);
}

struct error *overrides_apply(struct scene *scene)
{
    if (scene->options.attributes_path)
        TRY(for_each_line(scene, scene->options.attributes_path, apply_attributes, nullptr));
    return scene->options.palette_map ? keep_palette_map(scene) : nullptr;
}
