/* Searches through long text, with the widest vector instructions that this CPU has. */
#pragma once

#include "lib/base/slice.h"

/* How many bytes `a` and `b` have in common at their starts, or at their ends. */
size_t scan_common_prefix(struct slice a, struct slice b);
size_t scan_common_suffix(struct slice a, struct slice b);

/* The size of the whole lines at the start of `text` that each begin with `mark`. */
size_t scan_marked_lines(struct slice text, char mark);

/* The last line of `text`, with its line end if it has one. */
struct slice scan_last_line(struct slice text);
