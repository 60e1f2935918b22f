/* Searches through long text, with the widest vector instructions that this CPU has. */
#pragma once

#include "lib/base/slice.h"

/* How many bytes `a` and `b` have in common at their starts, or at their ends. */
size_t scan_common_prefix(struct slice a, struct slice b);
size_t scan_common_suffix(struct slice a, struct slice b);

/* The size of the whole lines at the start of `text` that each begin with `mark`. */
size_t scan_marked_lines(struct slice text, char mark);

/* The size of `text` up to and with its last `byte`; 0 if it has none. */
size_t scan_through_last(struct slice text, char byte);

/* Stores where each of the last `most` lines of `text` starts, the last line first. Returns how
 * many there are. */
size_t scan_last_lines(struct slice text, const char **starts, size_t most);

/* The last line of `text`, with its line end if it has one. */
static inline struct slice scan_last_line(struct slice text)
{
    return slice_skip(text, scan_through_last(slice_take(text, text.size - 1), '\n'));
}
