/* Settling options, colours and the legend. */
#include "render/svg/scene.h"

#include <math.h>

#include "lib/profile/comparison.h"
#include "render/svg/overrides.h"

#define FIXED_WIDTH_FONTS "ui-monospace,Menlo,Consolas,'DejaVu Sans Mono',monospace"

enum {
    MOST_PLACES = 19 /* as many as 64 bits hold */
};

static struct svg_options with_defaults(struct svg_options options)
{
    options.width = options.width ?: 1200;
    options.font = options.font ?: FIXED_WIDTH_FONTS;
    options.font_size = options.font_size ?: 11;
    options.font_width = options.font_width ?: 0.61;
    options.row_height = options.row_height ?: (unsigned)MIN(options.font_size + 6, 1000);
    options.factor = options.factor ?: 1;
    return options;
}

static void add_to_legend(struct scene *scene, const char *meaning, colour swatch)
{
    ARRAY_PUSH(&scene->legend, (struct legend_item){meaning, swatch});
}

static struct error *find_noise(struct scene *scene, const struct comparison *given)
{
    struct comparison own;
    comparison_init(
        &own, (struct comparison_settings){.by_line = scene->shows_lines, .only_noise = true});
    struct error *error = given ? nullptr : comparison_of_columns(&own, scene->profile);
    const struct comparison *comparison = given ?: &own;
    scene->knows_noise = comparison->noise != NOISE_UNKNOWN;
    for (uint32_t entry = 0; entry < scene->catalog.entries.count && !error; entry++)
        scene->looks[entry].noise =
            comparison_noise_levels(comparison, scene->catalog.entries.items[entry].label);
    comparison_deinit(&own);
    return error;
}

static void colour_by_change(struct scene *scene)
{
    bool negate = scene->options.negate;
    scene->colouring = COLOUR_BY_CHANGE;
    for (int step = 0; step < RAMP_STEPS; step++)
        scene->ramp[step] =
            colour_of_change((2.0 * step / (RAMP_STEPS - 1) - 1) * (negate ? -1 : 1));
    colour blue = 0x1552b0, red = 0xb3180c;
    scene->self_shrank = negate ? red : blue;
    scene->self_grew = negate ? blue : red;

    add_to_legend(scene, "removed", scene->ramp[0]);
    add_to_legend(scene, "less", scene->ramp[RAMP_STEPS * 3 / 8]);
    add_to_legend(scene, scene->knows_noise ? "within noise" : "same", scene->ramp[RAMP_STEPS / 2]);
    add_to_legend(scene, "more", scene->ramp[RAMP_STEPS * 5 / 8]);
    add_to_legend(scene, "new", scene->ramp[RAMP_STEPS - 1]);
    add_to_legend(scene, "bar: less in itself", scene->self_shrank);
    add_to_legend(scene, "bar: more in itself", scene->self_grew);
}

static void colour_by_width(struct scene *scene)
{
    scene->colouring = COLOUR_BY_WIDTH;
    for (int step = 0; step < RAMP_STEPS; step++)
        scene->ramp[step] = colour_of_heat(sqrt((double)step / (RAMP_STEPS - 1)));
    add_to_legend(scene, "narrow", scene->ramp[0]);
    add_to_legend(scene, "wide", scene->ramp[RAMP_STEPS - 1]);
}

static void list_families(struct scene *scene)
{
    bool used[FAMILY_COUNT] = {0};
    for (size_t entry = 0; entry < scene->catalog.entries.count; entry++)
        used[scene->looks[entry].family] = true;
    used[FAMILY_CODE] &= !used[FAMILY_OWN]; /* they look alike */
    for (enum family family = 0; family < FAMILY_COUNT; family++)
        if (used[family] && family_meaning(family))
            add_to_legend(scene, family_meaning(family), family_swatch(family));
}

struct error *scene_init(struct scene *scene, const struct profile *profile,
                         const struct render_options *options)
{
    *scene = (struct scene){.profile = profile, .options = with_defaults(options->svg)};
    scene->options.flame_chart &= profile->timeline.count && !profile->facts.differential;
    scene->lacks_time_order =
        options->svg.flame_chart && !scene->options.flame_chart && !profile_is_empty(profile);
    scene->shows_lines = options->labels.lines;

    catalog_init(&scene->catalog, profile, SAME_FUNCTION,
                 (struct label_style){.lines = options->labels.lines});
    outline_init(&scene->outline, profile, &scene->catalog);
    scene->looks = memory_zeroed(scene->catalog.entries.count, sizeof *scene->looks);
    for (uint32_t entry = 0; entry < scene->catalog.entries.count; entry++) {
        struct look *look = &scene->looks[entry];
        look->family = palette_family(scene->options.palette, profile,
                                      scene->catalog.entries.items[entry].frame);
        look->fill = family_colour(look->family, scene_name(scene, entry));
    }

    if (profile->facts.differential) {
        TRY(find_noise(scene, options->report.comparison));
        colour_by_change(scene);
    } else if (scene->options.colour_by_width) {
        colour_by_width(scene);
    } else {
        list_families(scene);
    }
    return overrides_apply(scene);
}

void scene_deinit(struct scene *scene)
{
    ARRAY_FREE(&scene->legend);
    arena_deinit(&scene->texts);
    free(scene->looks);
    outline_deinit(&scene->outline);
    catalog_deinit(&scene->catalog);
}

struct slice scene_label(const struct scene *scene, uint32_t entry)
{
    return entry ? scene->catalog.entries.items[entry].label : SLICE("all");
}

struct slice scene_name(const struct scene *scene, uint32_t entry)
{
    const struct frame *frame =
        profile_frame(scene->profile, scene->catalog.entries.items[entry].frame);
    return entry ? profile_string(scene->profile, frame->name) : scene_label(scene, 0);
}

bool scene_is_dark(const struct scene *scene)
{
    struct chosen_colour paper = scene->options.background;
    unsigned red = paper.value >> 16, green = paper.value >> 8 & 255, blue = paper.value & 255;
    return paper.chosen && 2 * red + 7 * green + blue < 1150;
}

unsigned scene_places(const struct scene *scene)
{
    double factor = scene->options.factor;
    /* The least weight that there can be keeps three digits. */
    double more = factor == 1 ? 0 : 2 + MAX(ceil(-log10(factor)), 0);
    return (unsigned)MIN(scene->profile->facts.scale + more, MOST_PLACES);
}

double scene_least_total(const struct scene *scene)
{
    return scene->options.total * pow(10, scene->profile->facts.scale);
}
