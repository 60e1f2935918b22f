/* The viewer that a graph carries: its script, and what the script is told. */
#pragma once

#include "render/svg/scene.h"

/* Adds the data block's "viewer." sections: the settings, and each function's colour and shortened
 * names. */
void viewer_add_sections(struct buffer *block, const struct scene *scene);

/* Adds the section that ties those to the `frames` that saved_add_sections() returned. */
void viewer_add_frame_looks(struct buffer *block, const struct scene *scene, const frame_id *frames,
                            uint32_t frame_count);

/* Appends the script element, which holds none of the user's text. */
void viewer_add_script(struct buffer *out);
