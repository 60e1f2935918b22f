/* For formats that must be read out of order, when they come through a pipe or a decompressor. */
#pragma once

#include "lib/base/input.h"

/* Moves the rest of `input` into a temporary file that has no name, and opens that as `copy`. */
[[nodiscard]] struct error *input_copy_rest(struct input *input, struct input *copy);
