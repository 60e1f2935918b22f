/* The picture that shows where no script runs: a header, a legend and the boxes. */
#pragma once

#include "render/svg/scene.h"

/* Appends the picture's style and elements, and returns its height in pixels. */
unsigned still_draw(struct buffer *out, const struct scene *scene);
