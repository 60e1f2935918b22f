/* What the user can choose about a flame graph picture. All zeroes gives the defaults. */
#pragma once

#include "render/palette.h"

/* A colour that the user may have chosen. */
struct chosen_colour {
    bool chosen;
    colour value;
};

/* Boxes narrower than this are left out of the picture, though not out of the saved profile. */
struct least_width {
    bool chosen, is_percent; /* otherwise it is in pixels */
    double value;
};

struct svg_options {
    const char *title, *subtitle, *notes;
    const char *count_name; /* the unit of weights, whatever the profile says */
    const char *name_type;  /* goes before a name in the viewer's details */
    double factor;          /* weights are shown multiplied by this */
    double total;           /* the weight that the full width stands for, if more than there is */

    bool flame_chart; /* time runs from left to right */
    bool inverted;    /* the root is at the top */
    bool no_script;
    bool open;                  /* in a browser, afterwards: for the command to do */
    unsigned width, row_height; /* in pixels */
    struct least_width least_width;

    const char *font;
    double font_size;  /* in pixels */
    double font_width; /* of a character, as a share of the size */

    enum palette palette;
    bool colour_by_width;
    bool negate; /* swaps the colours of growth and shrinkage */
    struct chosen_colour background, text_colour, search_colour, stroke_colour;

    const char *attributes_path; /* titles and links for some names */
    bool palette_map;            /* colours are kept in ./palette.map */
};
