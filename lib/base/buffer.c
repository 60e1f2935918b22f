/* Formatting into a growable buffer. */
#include "lib/base/buffer.h"

#include <stdio.h>

enum {
    MOST_DIGITS = 20
};

/* Writes the digits so that they finish at `end`. */
static struct slice format_digits(uint64_t value, char *end)
{
    char *start = end;
    do
        *--start = (char)('0' + value % 10);
    while (value /= 10);
    return slice_between(start, end);
}

void buffer_add_number(struct buffer *buffer, uint64_t value)
{
    char digits[MOST_DIGITS];
    buffer_add(buffer, format_digits(value, digits + sizeof digits));
}

void buffer_add_decimal(struct buffer *buffer, uint64_t value, unsigned scale)
{
    for (; scale > 0 && value % 10 == 0; scale--)
        value /= 10;
    char storage[MOST_DIGITS];
    struct slice digits = format_digits(value, storage + sizeof storage);
    size_t whole = digits.size > scale ? digits.size - scale : 0;
    buffer_add(buffer, whole ? slice_take(digits, whole) : SLICE("0"));
    if (scale == 0)
        return;
    buffer_add_byte(buffer, '.');
    for (size_t place = digits.size; place < scale; place++)
        buffer_add_byte(buffer, '0');
    buffer_add(buffer, slice_skip(digits, whole));
}

void buffer_format(struct buffer *buffer, const char *format, ...)
{
    for (size_t room = 128;;) {
        va_list arguments;
        va_start(arguments, format);
        int length = vsnprintf(buffer_room(buffer, room), room, format, arguments);
        va_end(arguments);
        if (length < 0)
            memory_exhausted();
        if ((size_t)length < room) {
            buffer->size += (size_t)length;
            return;
        }
        room = (size_t)length + 1;
    }
}

void buffer_deinit(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}
