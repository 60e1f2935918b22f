/* Bytes as UTF-8 text. */
#include "lib/base/text.h"

#include <locale.h>
#include <pthread.h>
#include <vis.h>
#include <wchar.h>

static locale_t utf8_locale;

static void load_locale(void)
{
    utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    if (!utf8_locale)
        memory_rule_out_exhaustion();
}

/* These reorder the text that follows them, so a name could rearrange the figures beside it. */
static bool overrides_direction(wchar_t code)
{
    return (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

static struct character decode(struct slice text)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_locale);

    locale_t before = uselocale(utf8_locale);
    wchar_t code = 0;
    size_t size = mbrtowc(&code, text.data, text.size, &(mbstate_t){0});
    int columns = overrides_direction(code) ? -1 : wcwidth(code);
    uselocale(before);

    if (size > text.size || code > 0x10ffff)
        return (struct character){.bytes.size = 0};
    return (struct character){(uint32_t)code, slice_take(text, size), columns};
}

struct character text_next(struct slice *text)
{
    uint8_t first = (uint8_t)text->data[0];
    struct character character = {first, slice_take(*text, 1),
                                  first < ' ' || first == 127 ? -1 : 1};
    if (first >= 0x80)
        character = decode(*text);
    *text = slice_skip(*text, MAX(character.bytes.size, 1));
    if (character.bytes.size == 0)
        return (struct character){REPLACEMENT_CHARACTER, SLICE("\xef\xbf\xbd"), 1};
    return character;
}

static size_t skip_character(struct slice *text)
{
    return (size_t)abs(text_next(text).columns);
}

size_t text_columns(struct slice text)
{
    size_t columns = 0;
    while (text.size)
        columns += skip_character(&text);
    return columns;
}

struct slice text_fitting_start(struct slice text, size_t columns)
{
    struct slice rest = text;
    for (size_t used = 0; rest.size;) {
        const char *start = rest.data;
        used += skip_character(&rest);
        if (used > columns)
            return slice_between(text.data, start);
    }
    return text;
}

struct slice text_fitting_end(struct slice text, size_t columns)
{
    for (size_t used = text_columns(text); used > columns;)
        used -= skip_character(&text);
    return text;
}

/* Moves the printable ASCII that `*text` starts with, which is nearly always all of it. Says
 * whether anything is left. */
static bool move_plain(struct buffer *out, struct slice *text)
{
    constexpr uint64_t ones = 0x0101010101010101;
    size_t size = 0;
    for (uint64_t word; size + sizeof word <= text->size; size += sizeof word) {
        memcpy(&word, text->data + size, sizeof word);
        if (((word - ' ' * ones) | (word + ones) | word) & 0x80 * ones)
            break;
    }
    while (size < text->size && text->data[size] >= ' ' && text->data[size] <= '~')
        size++;
    buffer_add(out, slice_take(*text, size));
    *text = slice_skip(*text, size);
    return text->size > 0;
}

void text_add_valid(struct buffer *out, struct slice text)
{
    while (move_plain(out, &text))
        buffer_add(out, text_next(&text).bytes);
}

void text_add_printable(struct buffer *out, struct slice text)
{
    while (move_plain(out, &text)) {
        struct character character = text_next(&text);
        if (character.columns >= 0) {
            buffer_add(out, character.bytes);
            continue;
        }
        for (size_t i = 0; i < character.bytes.size; i++) {
            char spelt[8];
            vis(spelt, (uint8_t)character.bytes.data[i], VIS_OCTAL | VIS_TAB | VIS_NL, 0);
            buffer_add_string(out, spelt);
        }
    }
}
