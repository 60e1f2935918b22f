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

/* The two halves of the work, which need nothing of each other. */
struct halves {
    const struct scene *scene;
    struct buffer block;         /* from the first */
    struct buffer still, viewer; /* from the second */
    unsigned height;
};

static void make_half(void *context, unsigned index)
{
    struct halves *halves = context;
    if (index == 1) {
        halves->height = still_draw(&halves->still, halves->scene);
        if (!halves->scene->options.no_script)
            viewer_add_sections(&halves->viewer, halves->scene);
        return;
    }
    uint32_t frame_count;
    frame_id *frames = saved_add_sections(&halves->block, halves->scene, &frame_count);
    if (!halves->scene->options.no_script)
        viewer_add_frame_looks(&halves->block, halves->scene, frames, frame_count);
    free(frames);
}

static struct error *write_picture(const struct scene *scene, unsigned threads,
                                   struct output *output)
{
    struct halves halves = {.scene = scene};
    if (threads > 1 && scene->outline.count >= ROWS_WORTH_A_THREAD) {
        workers_run(2, make_half, &halves);
    } else {
        make_half(&halves, 0);
        make_half(&halves, 1);
    }
    buffer_add(&halves.block, buffer_slice(&halves.viewer));

    struct buffer *out = &output->buffer;
    unsigned width = scene->options.width;
    buffer_format(out,
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"cflame\" width=\"%u\" "
                  "height=\"%u\" viewBox=\"0 0 %u %u\">\n",
                  width, halves.height, width, halves.height);
    struct error *error = svg_block_pack(out, buffer_slice(&halves.block), threads);
    if (!error) {
        if (scene->options.notes)
            add_element(out, "desc", slice_of(scene->options.notes));
        /* The script comes first, to hide the still picture before a browser lays it out. */
        if (!scene->options.no_script)
            viewer_add_script(out);
        output_write(output, buffer_slice(&halves.still));
        buffer_add_string(out, "</svg>\n");
    }
    buffer_deinit(&halves.block);
    buffer_deinit(&halves.still);
    buffer_deinit(&halves.viewer);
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
