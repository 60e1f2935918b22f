/* Colours as a terminal can show them. */
#pragma once

#include "render/palette.h"

enum colour_depth {
    NO_COLOURS,
    BASIC_COLOURS, /* 8, and as many brighter ones */
    INDEXED_COLOURS,
    TRUE_COLOURS,
};

/* From the environment's NO_COLOR and COLORTERM, and the number of colours that terminfo gives. */
enum colour_depth colour_depth_for(int terminal_colours);

/* A near one of xterm's colours 16 to 255, which users do not redefine. */
int indexed_colour(colour wanted);

/* One of colours 0 to 15. It keeps the hue, since that is what has a meaning. */
int basic_colour(colour wanted);
