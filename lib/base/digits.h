/* Numbers in text that does not end in NUL. A `base` is 10 or 16. */
#pragma once

#include "lib/base/slice.h"

static inline bool byte_is_digit(char byte, unsigned base)
{
    return (uint8_t)(byte - '0') < 10 || (base == 16 && (uint8_t)((byte | 0x20) - 'a') < 6);
}

/* Removes the digits that `*text` starts with, and returns them. */
static inline struct slice slice_take_digits(struct slice *text, unsigned base)
{
    size_t count = 0;
    while (count < text->size && byte_is_digit(text->data[count], base))
        count++;
    struct slice digits = {text->data, count};
    *text = slice_skip(*text, count);
    return digits;
}

/* Removes the digits that `*text` ends with, and returns them. */
static inline struct slice slice_take_last_digits(struct slice *text, unsigned base)
{
    const char *end = slice_end(*text);
    while (text->size && byte_is_digit(text->data[text->size - 1], base))
        text->size--;
    return slice_between(slice_end(*text), end);
}

static inline bool slice_is_digits(struct slice text, unsigned base)
{
    return slice_take_digits(&text, base).size > 0 && text.size == 0;
}

/* Removes `marker` and the digits after it, as in "+0x1c", if `*text` ends with those. */
static inline bool slice_strip_numbered(struct slice *text, struct slice marker, unsigned base)
{
    struct slice rest = *text;
    if (slice_take_last_digits(&rest, base).size == 0 || !slice_strip_suffix(&rest, marker))
        return false;
    *text = rest;
    return true;
}

/* Fails unless `text` is decimal digits alone, and their value fits. */
static inline bool slice_to_number(struct slice text, uint64_t *number)
{
    uint64_t value = 0;
    for (size_t i = 0; i < text.size; i++)
        if (!byte_is_digit(text.data[i], 10) || ckd_mul(&value, value, 10) ||
            ckd_add(&value, value, (unsigned)(text.data[i] - '0')))
            return false;
    *number = value;
    return text.size > 0;
}
