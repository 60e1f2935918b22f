/* Making the host's text fit for a measureme file, where it must be UTF-8 and some bytes have a
 * meaning. */
#pragma once

#include "lib/cflame/cflame_spans.h"

struct spans_text {
    size_t size;
    char bytes[CFLAME_MOST_TEXT_BYTES + 1]; /* followed by a NUL */
};

/* Cleans and cuts `source` as cflame_spans.h says. nullptr is empty. */
void spans_text_set(struct spans_text *text, const char *source);
