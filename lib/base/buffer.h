/* Bytes that grow at the end. All zeroes is an empty buffer; set `size` to cut it short. */
#pragma once

#include "lib/base/memory.h"
#include "lib/base/slice.h"

struct buffer {
    char *data;
    size_t size, capacity;
};

/* Returns room for `extra` bytes at the end. The caller adds what it used to `size`. */
static inline char *buffer_room(struct buffer *buffer, size_t extra)
{
    if (UNLIKELY(extra >= buffer->capacity - buffer->size || !buffer->data))
        buffer->data = memory_grow(buffer->data, &buffer->capacity, buffer->size + extra + 1, 1);
    return buffer->data + buffer->size;
}

/* `bytes` must not point into the buffer. */
static inline void buffer_add(struct buffer *buffer, struct slice bytes)
{
    if (bytes.size)
        memcpy(buffer_room(buffer, bytes.size), bytes.data, bytes.size);
    buffer->size += bytes.size;
}

static inline void buffer_add_string(struct buffer *buffer, const char *string)
{
    buffer_add(buffer, slice_of(string));
}

static inline void buffer_add_byte(struct buffer *buffer, char byte)
{
    *buffer_room(buffer, 1) = byte;
    buffer->size++;
}

/* Seven bits a byte, lowest first, as in protobuf and DWARF. */
static inline void buffer_add_varint(struct buffer *buffer, uint64_t value)
{
    char *end = buffer_room(buffer, 10);
    for (; value >= 0x80; value >>= 7)
        *end++ = (char)(value | 0x80);
    *end++ = (char)value;
    buffer->size = (size_t)(end - buffer->data);
}

/* Valid until the buffer next grows. */
static inline struct slice buffer_slice(const struct buffer *buffer)
{
    return (struct slice){buffer->data ? buffer->data : "", buffer->size};
}

/* The contents as a C string, valid until the buffer next changes. */
static inline char *buffer_string(struct buffer *buffer)
{
    *buffer_room(buffer, 1) = '\0';
    return buffer->data;
}

/* In decimal; many times faster than buffer_format(). */
void buffer_add_number(struct buffer *buffer, uint64_t value);

/* `value` / 10^`scale`, exactly, with no trailing zeroes after the point. */
void buffer_add_decimal(struct buffer *buffer, uint64_t value, unsigned scale);

PRINTF_LIKE(2) void buffer_format(struct buffer *buffer, const char *format, ...);

void buffer_deinit(struct buffer *buffer);
