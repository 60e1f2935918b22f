/* Names are arbitrary bytes. These calls read them as UTF-8, whatever the user's locale, so that
 * they can be shown. Thread-safe. */
#pragma once

#include "lib/base/buffer.h"

enum {
    REPLACEMENT_CHARACTER = 0xfffd
};

struct character {
    uint32_t code;      /* REPLACEMENT_CHARACTER for a byte that starts no character */
    struct slice bytes; /* the code in valid UTF-8 */
    int columns;        /* in a fixed-width font; negative for a control character */
};

/* Takes the next character off `*text`, which must not be empty. */
struct character text_next(struct slice *text);

/* How wide `text` is in a fixed-width font. A control character counts as one column. */
size_t text_columns(struct slice text);

/* The longest start, or end, of `text` that fits in `columns`. */
struct slice text_fitting_start(struct slice text, size_t columns);
struct slice text_fitting_end(struct slice text, size_t columns);

/* Appends `text` as valid UTF-8: each stray byte becomes U+FFFD. */
void text_add_valid(struct buffer *out, struct slice text);

/* Appends `text` so that a terminal shows it and obeys none of it: valid UTF-8, with each control
 * character spelt as vis(3) does. */
void text_add_printable(struct buffer *out, struct slice text);
