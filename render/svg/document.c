/* Writes a flame graph as an SVG file, or as an HTML page around the same SVG. */
#include "lib/base/workers.h"
#include "lib/format/svg_block.h"
#include "render/svg/caption.h"
#include "render/svg/markup.h"
#include "render/svg/saved.h"
#include "render/svg/still.h"
#include "render/svg/viewer.h"

enum {
    ROWS_WORTH_A_THREAD = 4096
};

static void add_element(struct buffer *out, const char *name, struct slice text)
{
    buffer_format(out, "<%s>", name);
    markup_add_text(out, text);
    buffer_format(out, "</%s>\n", name);
}

/* The parts of a picture, which need nothing of each other. */
struct parts {
    const struct scene *scene;
    struct buffer block, still, viewer;
    unsigned height; /* of the still picture */
    _Atomic size_t started;
};

static void make_block(struct parts *parts)
{
    uint32_t frame_count;
    frame_id *frames = saved_add_sections(&parts->block, parts->scene, &frame_count);
    if (!parts->scene->options.no_script)
        viewer_add_frame_looks(&parts->block, parts->scene, frames, frame_count);
    free(frames);
}

static void make_still(struct parts *parts)
{
    parts->height = still_draw(&parts->still, parts->scene);
}

static void make_viewer(struct parts *parts)
{
    if (!parts->scene->options.no_script)
        viewer_add_sections(&parts->viewer, parts->scene);
}

static void (*const makers[])(struct parts *) = {make_block, make_still, make_viewer};

static void make_parts(void *context, [[maybe_unused]] unsigned worker)
{
    struct parts *parts = context;
    for (size_t i; (i = parts->started++) < COUNT_OF(makers);)
        makers[i](parts);
}

static struct error *write_picture(const struct scene *scene, unsigned threads,
                                   struct output *output)
{
    struct parts parts = {.scene = scene};
    unsigned worthwhile = scene->outline.count >= ROWS_WORTH_A_THREAD ? COUNT_OF(makers) : 1;
    workers_run(MIN(threads, worthwhile), make_parts, &parts);
    buffer_add(&parts.block, buffer_slice(&parts.viewer));

    struct buffer *out = &output->buffer;
    unsigned width = scene->options.width;
    buffer_format(out,
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"cflame\" width=\"%u\" "
                  "height=\"%u\" viewBox=\"0 0 %u %u\">\n",
                  width, parts.height, width, parts.height);
    struct error *error = svg_block_pack(out, buffer_slice(&parts.block), threads);
    if (!error) {
        if (scene->options.notes)
            add_element(out, "desc", slice_of(scene->options.notes));
        /* The script comes first, to hide the still picture before a browser lays it out. */
        if (!scene->options.no_script)
            viewer_add_script(out);
        output_write(output, buffer_slice(&parts.still));
        buffer_add_string(out, "</svg>\n");
    }
    buffer_deinit(&parts.block);
    buffer_deinit(&parts.still);
    buffer_deinit(&parts.viewer);
    return error;
}

static struct error *write_svg(const struct profile *profile, const struct render_options *options,
                               struct output *output)
{
    struct scene scene;
    buffer_add_string(&output->buffer, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    struct error *error =
        scene_init(&scene, profile, options) ?: write_picture(&scene, options->threads, output);
    scene_deinit(&scene);
    return error;
}

static struct error *write_html(const struct profile *profile, const struct render_options *options,
                                struct output *output)
{
    struct scene scene;
    struct error *error = scene_init(&scene, profile, options);
    buffer_add_string(&output->buffer,
                      "<!DOCTYPE html>\n<html lang=\"en\" class=\"cflame-page\">\n"
                      "<meta charset=\"utf-8\">\n"
                      "<meta name=\"viewport\" content=\"width=device-width\">\n"
                      "<link rel=\"icon\" href=\"data:,\">\n"
                      "<style>:root{color-scheme:light dark}body{margin:0}svg{display:block}"
                      "</style>\n");
    add_element(&output->buffer, "title", caption_title(&scene));
    error = error ?: write_picture(&scene, options->threads, output);
    buffer_add_string(&output->buffer, "</html>\n");
    scene_deinit(&scene);
    return error;
}

static void require(const struct render_options *options, struct profile_detail *detail)
{
    detail->timeline |= options->svg.flame_chart;
}

const struct writer svg_writer = {"svg", ".svg", require, write_svg};
const struct writer html_writer = {"html", ".html", require, write_html};
