/* The options that say how a flame graph looks, with other tools' spellings of them. */
#include "cmd/options/drawing.h"

#include <math.h>
#include <strings.h>

#include "cmd/session/pipeline.h"

#define FIELD(name) offsetof(struct pipeline, render.svg.name)

/* struct chosen_colour, from "#rrggbb", or "none" for the default. */
static struct error *set_colour([[maybe_unused]] const struct option *option, const char *value,
                                void *field)
{
    bool is_colour =
        value[0] == '#' && strlen(value) == 7 && strspn(value + 1, "0123456789abcdefABCDEF") == 6;
    if (!is_colour && strcmp(value, "none") != 0)
        return error_new("'%s' is not a colour such as #ffcc00", value);
    *(struct chosen_colour *)field =
        (struct chosen_colour){is_colour, (colour)strtoul(value + 1, nullptr, 16)};
    return nullptr;
}

static struct error *set_background(const struct option *option, const char *value, void *field)
{
    static const char *const tints[][2] = {
        {"yellow", "#fbf8dc"}, {"blue", "#e9edfc"}, {"green", "#e8f6e6"},
        {"grey", "#f0f0f0"},   {"gray", "#f0f0f0"},
    };
    for (size_t i = 0; i < COUNT_OF(tints); i++)
        if (strcmp(value, tints[i][0]) == 0)
            return set_colour(option, tints[i][1], field);
    if (value[0] != '#')
        return error_new("'%s' is not yellow, blue, green, grey or a colour such as #ffcc00",
                         value);
    return set_colour(option, value, field);
}

/* struct least_width. A bare number is a percentage if the option's `constant` is set. */
static struct error *set_least_width(const struct option *option, const char *value, void *field)
{
    char *end;
    double number = strtod(value, &end);
    if (end == value || !isfinite(number) || number < 0 || (*end && strcmp(end, "%") != 0))
        return error_new("'%s' is not a width such as 0.5 or 0.1%%", value);
    *(struct least_width *)field = (struct least_width){true, *end || option->constant, number};
    return nullptr;
}

static struct error *check_encoding([[maybe_unused]] const struct option *option, const char *value,
                                    [[maybe_unused]] void *field)
{
    if (strcasecmp(value, "UTF-8") == 0 || strcasecmp(value, "UTF8") == 0)
        return nullptr;
    return error_new("only UTF-8 is read and written; convert the input with: iconv -f %s -t UTF-8",
                     value);
}

#define WIDTHS .least = 100, .most = 1000000

static const struct option options[] = {
    {"open", 0, nullptr, "show the graph in a browser", option_flag, FIELD(open)},
    {"title", 0, "TEXT", "the heading (default: the command)", option_string, FIELD(title)},
    {"subtitle", 0, "TEXT", "a line below the heading", option_string, FIELD(subtitle)},
    {"notes", 0, "TEXT", "a note to keep in the file", option_string, FIELD(notes)},
    {"flamechart", 0, nullptr, "keep samples in time order, from left to right", option_flag,
     FIELD(flame_chart)},
    {"inverted", 'i', nullptr, "put the root at the top, as an icicle graph", option_flag,
     FIELD(inverted)},
    {"colors", 0, "PALETTE",
     "kind (default); java, js, perl, python, rust or chain; or hot, mem, io, wakeup or a colour "
     "such as blue",
     option_choice, FIELD(palette), .choices = palette_names},
    {"colordiffusion", 0, nullptr, "colour boxes by their width", option_flag,
     FIELD(colour_by_width)},
    {"negate", 0, nullptr, "swap red and blue in a differential", option_flag, FIELD(negate)},
    {"cp", 0, nullptr, "take colours from ./palette.map, and add new ones to it", option_flag,
     FIELD(palette_map)},
    {"bgcolors", 0, "COLOUR", "the background: yellow, blue, green, grey or #rrggbb",
     set_background, FIELD(background)},
    {"uicolor", 0, "COLOUR", "the colour of the header's text", set_colour, FIELD(text_colour)},
    {"search-color", 0, "COLOUR", "the colour of matches", set_colour, FIELD(search_colour)},
    {"stroke-color", 0, "COLOUR", "outline every box", set_colour, FIELD(stroke_colour)},
    {"width", 0, "PIXELS", "the width of the still picture (default: 1200)", option_number,
     FIELD(width), WIDTHS},
    {"height", 0, "PIXELS", "the height of a row (default: 17)", option_number, FIELD(row_height),
     .least = 1, .most = 1000},
    {"minwidth", 0, "PIXELS", "draw no box narrower than this, or than N% (default: 1)",
     set_least_width, FIELD(least_width)},
    {"fonttype", 0, "FONT", "the font of labels (default: monospace)", option_string, FIELD(font)},
    {"fontsize", 0, "PIXELS", "its size (default: 11)", option_real, FIELD(font_size)},
    {"fontwidth", 0, "SHARE", "its characters' width, over its size (default: 0.61)", option_real,
     FIELD(font_width)},
    {"countname", 0, "UNIT", "what the weights count", option_string, FIELD(count_name)},
    {"nametype", 0, "TEXT", "a word to show before names", option_string, FIELD(name_type)},
    {"factor", 0, "NUMBER", "show weights multiplied by this", option_real, FIELD(factor)},
    {"total", 0, "WEIGHT", "the weight that the full width stands for", option_real, FIELD(total)},
    {"nameattr", 0, "FILE", "titles and links for named functions", option_string,
     FIELD(attributes_path)},
    {"no-javascript", 0, nullptr, "leave the viewer out", option_flag, FIELD(no_script)},

    {"palette", 0, "PALETTE", nullptr, option_choice, FIELD(palette), .choices = palette_names},
    {"image-width", 0, "PIXELS", nullptr, option_number, FIELD(width), WIDTHS},
    {"min-width", 0, "PERCENT", nullptr, set_least_width, FIELD(least_width), .constant = true},
    {"encoding", 0, "NAME", nullptr, check_encoding},
    {"hash", 0, nullptr, nullptr, option_ignored},
    {"deterministic", 0, nullptr, nullptr, option_ignored},
    {"random", 0, nullptr, nullptr, option_ignored},
    {"no-sort", 0, nullptr, nullptr, option_ignored},
    {"pretty-xml", 0, nullptr, nullptr, option_ignored},
    {"truncate-text-right", 0, nullptr, nullptr, option_ignored},
};

const struct option_group drawing_options = OPTION_GROUP("Drawing", options);
