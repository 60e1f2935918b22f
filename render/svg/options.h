/* What the user can choose about a flame graph picture. All zeroes gives the defaults. */
#pragma once

#include <stdbool.h>

struct svg_options {
    const char *title;
    bool flame_chart; /* time runs from left to right */
};
