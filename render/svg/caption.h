/* The words around a picture. They are plain text, still to be escaped. */
#pragma once

#include "render/svg/layout.h"

#define CAPTION_SEPARATOR "  ·  "

/* The user's title, or the command, or "Flame graph". */
struct slice caption_title(const struct scene *scene);

/* What was measured: "cpu-clock at 997 Hz · 4,096 samples · 4.11 s". */
void caption_add_summary(struct buffer *out, const struct scene *scene);

/* Reasons to doubt the picture, if any: "2.1% of samples lost". */
void caption_add_warnings(struct buffer *out, const struct scene *scene);

/* What follows a name in a box's title: "1.25 s, 1,246 samples, 30.4%". */
void caption_add_figures(struct buffer *out, const struct scene *scene, const struct box *box);

/* The word after a weight: "cycles", "samples", or nothing. Times have their own units. */
struct slice caption_unit(const struct scene *scene);
bool caption_shows_time(const struct scene *scene);

/* "sample" or "call"; nullptr if their counts are unknown, or are the weights themselves. */
const char *caption_sample_name(const struct scene *scene);
