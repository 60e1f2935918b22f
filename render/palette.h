/* The colours of frames. A palette puts each frame in a family, which says what kind of code it is,
 * and the frame's name picks a colour within the family: so a function looks the same in every
 * graph. LABEL_COLOUR is readable on every colour made here (a contrast of at least 4.5). */
#pragma once

#include "lib/profile/profile.h"

typedef uint32_t colour; /* 0xRRGGBB */

#define LABEL_COLOUR ((colour)0x1c1917)

/* All but the first have the names and meanings of other flame graph tools' palettes. */
enum palette {
    PALETTE_KIND,
    PALETTE_JAVA,
    PALETTE_JS,
    PALETTE_PERL,
    PALETTE_PYTHON,
    PALETTE_RUST,
    PALETTE_CHAIN,
    PALETTE_HOT,
    PALETTE_MEM,
    PALETTE_IO,
    PALETTE_WAKEUP,
    PALETTE_RED,
    PALETTE_GREEN,
    PALETTE_BLUE,
    PALETTE_AQUA,
    PALETTE_YELLOW,
    PALETTE_PURPLE,
    PALETTE_ORANGE,
    PALETTE_COUNT,
};

extern const char *const palette_names[PALETTE_COUNT + 1]; /* ends with nullptr */

/* In the order of a legend. */
enum family {
    FAMILY_OWN,
    FAMILY_CODE, /* in no known module */
    FAMILY_INLINED,
    FAMILY_LIBRARY,
    FAMILY_INLINED_LIBRARY,
    FAMILY_JIT,
    FAMILY_JIT_LIBRARY,
    FAMILY_KERNEL,
    FAMILY_OFF_CPU,
    FAMILY_WAKER,
    /* Of the palettes for one language: */
    FAMILY_LANGUAGE,
    FAMILY_BUILT_IN,
    FAMILY_LANGUAGE_INLINED,
    FAMILY_CXX,
    FAMILY_STANDARD,
    FAMILY_SYSTEM,
    FAMILY_SYSTEM_KERNEL,
    /* Of no meaning: */
    FAMILY_HOT,
    FAMILY_MEM,
    FAMILY_IO,
    FAMILY_RED,
    FAMILY_GREEN,
    FAMILY_BLUE,
    FAMILY_AQUA,
    FAMILY_YELLOW,
    FAMILY_PURPLE,
    FAMILY_ORANGE,
    /* Not functions: */
    FAMILY_UNKNOWN,
    FAMILY_TRUNCATED,
    FAMILY_ROOT, /* threads and separators too */
    FAMILY_COUNT,
};

/* Frame 0 stands for the root. */
enum family palette_family(enum palette palette, const struct profile *profile, frame_id id);

/* For a legend; nullptr if the family has nothing to explain. */
const char *family_meaning(enum family family);
colour family_swatch(enum family family);

colour family_colour(enum family family, struct slice name);

/* Blue at -1 (all gone), through grey, to red at 1 (all new). */
colour colour_of_change(double change);

/* Pale at 0, and hottest at 1. */
colour colour_of_heat(double heat);
