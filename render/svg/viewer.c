/* Writing what viewer/profile.js reads. Only the script in the same file reads these sections, so
 * they may change at any time. */
#include "render/svg/viewer.h"

#include "lib/format/svg_block.h"
#include "render/label.h"
#include "render/svg/caption.h"
#include "render/svg/markup.h"

static const unsigned char script[] = {
#embed "viewer_script.js"
};

struct teller {
    const struct scene *scene;
    struct buffer body, value;
};

/* Adds what has been put in `value` as a setting. */
static void set_value(struct teller *teller, const char *name)
{
    svg_block_add_section(&teller->body, name, &teller->value);
}

static void set_text(struct teller *teller, const char *name, const char *text)
{
    svg_block_add_pair(&teller->body, name, slice_of(text ?: ""));
}

static void set_number(struct teller *teller, const char *name, double number)
{
    buffer_format(&teller->value, "%.17g", number);
    set_value(teller, name);
}

static void set_colour(struct teller *teller, const char *name, struct chosen_colour choice)
{
    if (choice.chosen)
        markup_add_colour(&teller->value, choice.value);
    set_value(teller, name);
}

static void set_words(struct teller *teller)
{
    const struct scene *scene = teller->scene;
    svg_block_add_pair(&teller->body, "title", caption_title(scene));
    svg_block_add_pair(&teller->body, "unit", caption_unit(scene));
    set_text(teller, "subtitle", scene->options.subtitle);
    set_text(teller, "notes", scene->options.notes);
    set_text(teller, "sampleName", caption_sample_name(scene));
    set_text(teller, "nameType", scene->options.name_type);
    caption_add_summary(&teller->value, scene);
    set_value(teller, "summary");
    caption_add_warnings(&teller->value, scene);
    set_value(teller, "warnings");
}

static void set_colours(struct teller *teller)
{
    static const char *const colourings[] = {
        [COLOUR_BY_NAME] = "name", [COLOUR_BY_WIDTH] = "width", [COLOUR_BY_CHANGE] = "change"};
    const struct scene *scene = teller->scene;
    set_text(teller, "colouring", colourings[scene->colouring]);
    set_colour(teller, "background", scene->options.background);
    set_number(teller, "backgroundIsDark", scene_is_dark(scene));
    set_colour(teller, "textColour", scene->options.text_colour);
    set_colour(teller, "searchColour", scene->options.search_colour);
    set_colour(teller, "strokeColour", scene->options.stroke_colour);
    set_colour(teller, "labelColour", (struct chosen_colour){true, LABEL_COLOUR});
    set_colour(teller, "selfShrank", (struct chosen_colour){true, scene->self_shrank});
    set_colour(teller, "selfGrew", (struct chosen_colour){true, scene->self_grew});
    for (int step = 0; step < RAMP_STEPS; step++)
        markup_add_colour(&teller->value, scene->ramp[step]);
    set_value(teller, "ramp");
    for (size_t i = 0; i < scene->legend.count; i++) {
        markup_add_colour(&teller->value, scene->legend.items[i].swatch);
        buffer_add_string(&teller->value, scene->legend.items[i].meaning);
    }
    set_value(teller, "legend");
}

static void set_numbers(struct teller *teller)
{
    const struct scene *scene = teller->scene;
    const struct svg_options *options = &scene->options;
    struct least_width least = options->least_width;
    set_text(teller, "font", options->font);
    set_number(teller, "fontSize", options->font_size);
    set_number(teller, "rowHeight", options->row_height);
    set_number(teller, "leastPixels", least.chosen && !least.is_percent ? least.value : 0);
    set_number(teller, "leastShare", least.is_percent ? least.value / 100 : 0);
    set_number(teller, "leastTotal", scene_least_total(scene));
    set_number(teller, "factor", options->factor);
    set_number(teller, "scale", scene->profile->facts.scale);
    set_number(teller, "places", scene_places(scene));
    set_number(teller, "showsTime", caption_shows_time(scene));
    set_number(teller, "reversed", scene->profile->facts.reversed);
    set_number(teller, "inverted", options->inverted);
}

static void add_looks(struct buffer *out, const struct scene *scene)
{
    struct label_forms forms = {0};
    for (uint32_t entry = 0; entry < scene->catalog.entries.count; entry++) {
        const struct look *look = &scene->looks[entry];
        struct slice label = scene_label(scene, entry), name = scene_name(scene, entry);
        label_forms_set(&forms, label, name);
        bool label_is_saved = entry && label.size == name.size;
        svg_block_add_text(out, label_is_saved ? SLICE("") : label);
        buffer_add_varint(out, look->fill);
        svg_block_add_text(out, look->title);
        svg_block_add_text(out, look->link);
        for (unsigned i = 1; i < forms.count; i++)
            svg_block_add_text(out, forms.items[i]);
        svg_block_add_text(out, SLICE(""));
    }
    label_forms_deinit(&forms);
}

/* Two numbers in decimal for each look. */
static void add_noise_levels(struct buffer *out, const struct scene *scene)
{
    for (uint32_t entry = 0; scene->knows_noise && entry < scene->catalog.entries.count; entry++)
        buffer_format(out, "%.6g %.6g ", scene->looks[entry].noise.self,
                      scene->looks[entry].noise.total);
}

void viewer_add_sections(struct buffer *block, const struct scene *scene)
{
    struct teller teller = {.scene = scene};
    set_words(&teller);
    set_colours(&teller);
    set_numbers(&teller);
    svg_block_add_section(block, "viewer.settings", &teller.body);
    add_looks(&teller.body, scene);
    svg_block_add_section(block, "viewer.looks", &teller.body);
    add_noise_levels(&teller.body, scene);
    if (teller.body.size)
        svg_block_add_section(block, "viewer.noise", &teller.body);
    buffer_deinit(&teller.body);
    buffer_deinit(&teller.value);
}

void viewer_add_frame_looks(struct buffer *block, const struct scene *scene, const frame_id *frames,
                            uint32_t frame_count)
{
    struct buffer body = {0};
    for (uint32_t number = 0; number < frame_count; number++)
        buffer_add_varint(&body, scene->catalog.entry_of[frames[number]]);
    svg_block_add_section(block, "viewer.frame_looks", &body);
    buffer_deinit(&body);
}

void viewer_add_script(struct buffer *out)
{
    buffer_add_string(out, "<script><![CDATA[\n");
    buffer_add(out, (struct slice){(const char *)script, sizeof script});
    buffer_add_string(out, "]]></script>\n");
}
