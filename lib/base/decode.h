/* Taking the wrappings off an input. */
#pragma once

#include "lib/base/input.h"

/* Makes `input` yield what is inside gzip or zstd, turn UTF-16 that has a byte order mark into
 * UTF-8, and drop the mark. Any other input is left as it is. */
[[nodiscard]] struct error *input_decode(struct input *input);
