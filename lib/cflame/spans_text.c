/* Copying only printable UTF-8. */
#include "lib/cflame/spans_text.h"

#include <string.h>

/* Returns the size of the character at `bytes`, or 0 if it is not well formed. */
static size_t character_size(const unsigned char *bytes)
{
    static const uint32_t least_code[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return 0;
    size_t size = 2 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    uint32_t code = bytes[0] & (0x7f >> size);
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    bool is_surrogate = code >= 0xd800 && code < 0xe000;
    return code >= least_code[size] && code <= 0x10ffff && !is_surrogate ? size : 0;
}

void spans_text_set(struct spans_text *text, const char *source)
{
    const unsigned char *bytes = (const unsigned char *)source;
    size_t at = 0;
    while (bytes && bytes[at]) {
        size_t size = character_size(bytes + at);
        if (at + (size ?: 1) > CFLAME_MOST_TEXT_BYTES)
            break;
        if (size == 0)
            text->bytes[at] = '?';
        else if (size == 1)
            text->bytes[at] = bytes[at] < ' ' || bytes[at] == 0x7f ? ' ' : (char)bytes[at];
        else
            memcpy(text->bytes + at, bytes + at, size);
        at += size ?: 1;
    }
    text->bytes[at] = '\0';
    text->size = at;
}
