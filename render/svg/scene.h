/* What the still picture and the viewer are both made from: the options with their defaults filled
 * in, the tree as it is drawn, and how each function looks. */
#pragma once

#include "lib/profile/noise.h"
#include "lib/profile/outline.h"
#include "render/writer.h"

enum {
    RAMP_STEPS = 65 /* odd, so that no change has a step of its own */
};

/* How the boxes of one catalog entry look. */
struct look {
    enum family family;
    colour fill;
    struct noise_levels noise;                    /* in a differential */
    struct slice title, link, target, class_name; /* from --nameattr; usually empty */
};

enum colouring {
    COLOUR_BY_NAME,
    COLOUR_BY_WIDTH,
    COLOUR_BY_CHANGE,
};

struct legend_item {
    const char *meaning;
    colour swatch;
};

struct scene {
    const struct profile *profile;
    struct svg_options options; /* `flame_chart` is set only if the profile has a timeline */
    bool lacks_time_order;      /* a flame chart was asked for, and cannot be drawn */
    bool shows_lines;
    bool knows_noise; /* of a differential */

    struct catalog catalog;
    struct outline outline;
    struct look *looks; /* by catalog entry */
    struct arena texts; /* behind the looks */

    enum colouring colouring;
    colour ramp[RAMP_STEPS]; /* unless by name: narrowest to widest, or all gone to all new */
    colour self_shrank, self_grew;
    ARRAY(struct legend_item) legend;
};

/* Call scene_deinit() even if this fails. */
[[nodiscard]] struct error *scene_init(struct scene *scene, const struct profile *profile,
                                       const struct render_options *options);
void scene_deinit(struct scene *scene);

/* The full label of a catalog entry; the root's is "all". */
struct slice scene_label(const struct scene *scene, uint32_t entry);

/* The same without a file and line. */
struct slice scene_name(const struct scene *scene, uint32_t entry);

/* Says whether the user chose a background that needs light text. */
bool scene_is_dark(const struct scene *scene);

/* How many decimal places a weight is shown with, once it has been multiplied by --factor. */
unsigned scene_places(const struct scene *scene);

/* The --total option in the units of the profile's weights; 0 if there is none. */
double scene_least_total(const struct scene *scene);
