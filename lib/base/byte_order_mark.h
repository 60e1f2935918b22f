/* The mark that some editors put before UTF-8 text. Where files were joined, any line may have it.
 */
#pragma once

#include "lib/base/slice.h"

#define BYTE_ORDER_MARK SLICE("\xef\xbb\xbf")

static inline struct slice skip_byte_order_mark(struct slice text)
{
    slice_strip_prefix(&text, BYTE_ORDER_MARK);
    return text;
}
