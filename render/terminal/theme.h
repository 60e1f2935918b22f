/* The look of everything that is not a frame's own colour. It must read well on both light and dark
 * terminals, so text is coloured only together with its background. */
#pragma once

#include "render/terminal/canvas.h"

constexpr struct style PLAIN = {};
constexpr struct style STRONG = {.emphasis = BOLD};
constexpr struct style QUIET = {.emphasis = FAINT};

/* The selection, and the open tab. */
constexpr struct style CHOSEN = {0xffffff, 0x6d28d9, BOLD, INVERSE};

constexpr struct style NAMESAKE = {LABEL_COLOUR, 0xc4a5fd, 0, INVERSE | BOLD};
constexpr struct style MATCHING = {LABEL_COLOUR, 0xff7ae6, 0, INVERSE | BOLD | UNDERLINED};
constexpr struct style OUTSIDE_ZOOM = {0xd6d3d1, 0x57534e, 0, INVERSE | FAINT};

constexpr struct style GOOD = {LABEL_COLOUR, 0x7ddc7a, BOLD, INVERSE};
constexpr struct style NOTABLE = {LABEL_COLOUR, 0xf7d05e, BOLD, INVERSE};
constexpr struct style BAD = {LABEL_COLOUR, 0xff7a70, BOLD, INVERSE};
constexpr struct style COLD = {LABEL_COLOUR, 0x8fd3f8, BOLD, INVERSE};
