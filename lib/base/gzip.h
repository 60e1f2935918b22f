/* Wrapping bytes in gzip. The same bytes always give the same result. Thread-safe. */
#pragma once

#include "lib/base/buffer.h"

/* `bytes` must not point into `out`. */
void gzip_add(struct buffer *out, struct slice bytes);
