/* Values as they are written in XML and HTML. */
#pragma once

#include "lib/base/buffer.h"
#include "render/palette.h"

/* Appends any bytes so that they stay text, in an element or in a quoted attribute. What XML
 * forbids, and what is not UTF-8, becomes a visible stand-in. */
void markup_add_text(struct buffer *out, struct slice text);

/* "#rrggbb" */
void markup_add_colour(struct buffer *out, colour value);

/* These append ` NAME="VALUE"`. A length is rounded to a hundredth, and is not negative. */
void markup_set_text(struct buffer *out, const char *name, struct slice text);
void markup_set_length(struct buffer *out, const char *name, double pixels);
void markup_set_colour(struct buffer *out, const char *name, colour value);
