/* The one bounds-checked reader for binary input. Numbers are little-endian.
 *
 * A read past the end gives zero (or an empty slice) and sets `overrun`, which stays set. Read a
 * whole record, then check `overrun` once before trusting any of it. */
#pragma once

#include "lib/base/slice.h"

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are copied, not swapped");

struct cursor {
    struct slice rest;
    bool overrun;
};

static inline struct cursor cursor_over(struct slice bytes)
{
    return (struct cursor){bytes, false};
}

static inline struct slice cursor_bytes(struct cursor *cursor, uint64_t count)
{
    struct slice bytes = slice_take(cursor->rest, count);
    cursor->rest = slice_skip(cursor->rest, count);
    if (UNLIKELY(bytes.size < count)) {
        cursor->overrun = true;
        bytes.size = 0;
    }
    return bytes;
}

/* `count` items of `size` bytes each, where `count` may be anything. */
static inline struct slice cursor_array(struct cursor *cursor, uint64_t count, size_t size)
{
    uint64_t bytes;
    return cursor_bytes(cursor, ckd_mul(&bytes, count, size) ? UINT64_MAX : bytes);
}

/* An unsigned number of 1 to 8 bytes. */
static inline uint64_t cursor_number(struct cursor *cursor, size_t size)
{
    uint64_t value = 0;
    struct slice bytes = cursor_bytes(cursor, size);
    if (bytes.size)
        memcpy(&value, bytes.data, size);
    return value;
}

static inline uint8_t cursor_u8(struct cursor *cursor)
{
    return (uint8_t)cursor_number(cursor, 1);
}

static inline uint32_t cursor_u32(struct cursor *cursor)
{
    return (uint32_t)cursor_number(cursor, 4);
}

static inline uint64_t cursor_u64(struct cursor *cursor)
{
    return cursor_number(cursor, 8);
}

/* Seven bits a byte, lowest first. More than ten bytes count as an overrun. */
static inline uint64_t cursor_varint(struct cursor *cursor)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = cursor_u8(cursor);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    cursor->overrun = true;
    return 0;
}

/* A string that ends in NUL. The NUL is consumed and left out of the slice. */
static inline struct slice cursor_string(struct cursor *cursor)
{
    struct slice rest = cursor->rest;
    size_t length = slice_split(&rest, '\0').size;
    return slice_take(cursor_bytes(cursor, length + 1), length);
}
