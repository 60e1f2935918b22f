/* Showing a finished graph in the user's browser. */
#pragma once

#include "cmd/session/pipeline.h"

/* With --open, hands the first SVG or HTML file among the outputs to $BROWSER, or else to the
 * desktop, and does not wait for it to be closed. */
[[nodiscard]] struct error *open_outputs(const struct pipeline *pipeline);

/* With --open, makes the default output STEM.svg, or STEM_1.svg and so on if that is an input. */
void open_choose_output(struct pipeline *pipeline, const char *stem);
