/* The sections of the data block that hold the profile. collapse/svg.c reads them. */
#pragma once

#include "render/svg/scene.h"

/* Returns the frames that were saved, in the order of their numbers in the block, which start
 * at 1; frame 0 comes first. The caller frees the array. */
frame_id *saved_add_sections(struct buffer *block, const struct scene *scene,
                             uint32_t *frame_count);
