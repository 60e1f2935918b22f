/* Escaping text, and spelling lengths and colours. */
#include "render/svg/markup.h"

#include "lib/base/text.h"

static const char *const entities[128] = {
    ['&'] = "&amp;",
    ['<'] = "&lt;",
    ['>'] = "&gt;",
    ['"'] = "&quot;",
};

static bool is_plain(uint8_t byte)
{
    return byte >= ' ' && byte < 127 && !entities[byte];
}

void markup_add_text(struct buffer *out, struct slice text)
{
    for (;;) {
        size_t plain = 0;
        while (plain < text.size && is_plain((uint8_t)text.data[plain]))
            plain++;
        buffer_add(out, slice_take(text, plain));
        text = slice_skip(text, plain);
        if (text.size == 0)
            return;

        struct character character = text_next(&text);
        uint32_t code = character.code;
        if (code < COUNT_OF(entities) && entities[code])
            buffer_add_string(out, entities[code]);
        else if (code < 0xa0 || code == 0xfffe || code == 0xffff)
            buffer_add_string(out, code == '\t' ? " " : "\xef\xbf\xbd");
        else
            buffer_add(out, character.bytes);
    }
}

void markup_add_colour(struct buffer *out, colour value)
{
    buffer_add_byte(out, '#');
    for (int shift = 20; shift >= 0; shift -= 4)
        buffer_add_byte(out, "0123456789abcdef"[value >> shift & 15]);
}

static void open_attribute(struct buffer *out, const char *name)
{
    buffer_add_byte(out, ' ');
    buffer_add_string(out, name);
    buffer_add(out, SLICE("=\""));
}

void markup_set_text(struct buffer *out, const char *name, struct slice text)
{
    open_attribute(out, name);
    markup_add_text(out, text);
    buffer_add_byte(out, '"');
}

void markup_set_length(struct buffer *out, const char *name, double pixels)
{
    open_attribute(out, name);
    buffer_add_decimal(out, (uint64_t)(MAX(pixels, 0) * 100 + 0.5), 2);
    buffer_add_byte(out, '"');
}

void markup_set_colour(struct buffer *out, const char *name, colour value)
{
    open_attribute(out, name);
    markup_add_colour(out, value);
    buffer_add_byte(out, '"');
}
