/* Sections, and the packing of a data block into XML: deflated in parts, each in base 64. */
#include "lib/format/svg_block.h"

#include <ctype.h>
#include <libdeflate.h>
#include <netinet/in.h>
#include <resolv.h>
#include <stdatomic.h>
#include <strings.h>

#include "lib/base/digits.h"
#include "lib/base/workers.h"

#define BLOCK_CLASS "class=\"cflame-profile\""

enum {
    /* Parts are packed in parallel, and keep XML parsers under their limits on one run of text. */
    LARGEST_PART = 256 << 10,
    SMALLEST_PART = 32 << 10,
    FEWEST_PARTS = 8, /* of a block that is large enough */
    COMPRESSION_LEVEL = 1,
};

void svg_block_add_pair(struct buffer *out, const char *name, struct slice value)
{
    svg_block_add_text(out, slice_of(name));
    svg_block_add_text(out, value);
}

void svg_block_add_number_pair(struct buffer *out, const char *name, uint64_t value)
{
    struct buffer digits = {0};
    buffer_add_number(&digits, value);
    svg_block_add_pair(out, name, buffer_slice(&digits));
    buffer_deinit(&digits);
}

void svg_block_add_section(struct buffer *block, const char *name, struct buffer *body)
{
    svg_block_add_pair(block, name, buffer_slice(body));
    body->size = 0;
}

bool svg_block_is_whole(struct slice pairs)
{
    struct cursor cursor = cursor_over(pairs);
    while (cursor.rest.size) {
        svg_block_text(&cursor);
        svg_block_text(&cursor);
    }
    return !cursor.overrun;
}

struct slice svg_block_find(struct slice pairs, const char *name)
{
    for (struct cursor cursor = cursor_over(pairs); cursor.rest.size;) {
        struct slice key = svg_block_text(&cursor), value = svg_block_text(&cursor);
        if (slice_equal(key, slice_of(name)))
            return value;
    }
    return SLICE("");
}

struct packing {
    struct slice block;
    struct buffer *parts;
    size_t count, part_size;
    atomic_size_t next;
};

static void pack_parts(void *context, [[maybe_unused]] unsigned worker)
{
    struct packing *packing = context;
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(COMPRESSION_LEVEL);
    if (!compressor)
        memory_exhausted();
    size_t bound = libdeflate_zlib_compress_bound(compressor, packing->part_size);
    uint8_t *deflated = memory_new(bound, 1);
    for (size_t i; (i = packing->next++) < packing->count;) {
        struct slice part =
            slice_take(slice_skip(packing->block, i * packing->part_size), packing->part_size);
        size_t size = libdeflate_zlib_compress(compressor, part.data, part.size, deflated, bound);
        size_t room = size / 3 * 4 + 8;
        struct buffer *text = &packing->parts[i];
        text->size = (size_t)b64_ntop(deflated, size, buffer_room(text, room), room);
    }
    free(deflated);
    libdeflate_free_compressor(compressor);
}

static struct error *too_large(void)
{
    return error_new("the saved profile passes the limit of %d MiB", SVG_BLOCK_LIMIT >> 20);
}

struct error *svg_block_pack(struct buffer *out, struct slice block, unsigned threads)
{
    if (block.size > SVG_BLOCK_LIMIT)
        return too_large();
    size_t part_size = MIN(MAX(howmany(block.size, FEWEST_PARTS), SMALLEST_PART), LARGEST_PART);
    struct packing packing = {block, .count = howmany(block.size, part_size),
                              .part_size = part_size};
    packing.parts = memory_zeroed(packing.count, sizeof *packing.parts);
    workers_run((unsigned)MAX(MIN(threads, packing.count), 1), pack_parts, &packing);

    buffer_format(out, "<metadata " BLOCK_CLASS " data-version=\"%d\" data-size=\"%zu\">\n",
                  SVG_BLOCK_VERSION, block.size);
    for (size_t i = 0; i < packing.count; i++) {
        buffer_add_string(out, "<part>");
        buffer_add(out, buffer_slice(&packing.parts[i]));
        buffer_add_string(out, "</part>\n");
        buffer_deinit(&packing.parts[i]);
    }
    buffer_add_string(out, "</metadata>\n");
    free(packing.parts);
    return nullptr;
}

/* Returns what lies between the next `open` and the `close` after it, and moves `*rest` past that.
 * The result's `data` is nullptr if either is missing. */
static struct slice next_between(struct slice *rest, struct slice open, struct slice close)
{
    const char *start = slice_find(*rest, open);
    if (!start)
        return (struct slice){0};
    start += open.size;
    const char *end = slice_find(slice_between(start, slice_end(*rest)), close);
    if (!end)
        return (struct slice){0};
    *rest = slice_between(end + close.size, slice_end(*rest));
    return slice_between(start, end);
}

/* Moves `*rest` into the next block's start tag, in which an editor may have moved attributes. */
static bool find_block(struct slice *rest)
{
    for (struct slice tag; (tag = next_between(rest, SLICE("<metadata"), SLICE(">"))).data;) {
        if (slice_find(tag, SLICE(BLOCK_CLASS))) {
            *rest = slice_between(tag.data, slice_end(*rest));
            return true;
        }
    }
    return false;
}

bool svg_block_is_markup(struct slice head)
{
    static const char *const openings[] = {"<?xml ", "<!DOCTYPE ", "<svg xmlns", "<svg version",
                                           "<html>"};
    struct slice rest = head;
    if (find_block(&rest) && slice_find(rest, SLICE("<part")))
        return true;
    /* A folded stack may start with a tag too, but its line ends in a count. */
    head = slice_trim(head);
    struct slice line = slice_trim(slice_split(&head, '\n'));
    for (size_t i = 0; i < COUNT_OF(openings); i++)
        if (line.size >= strlen(openings[i]) &&
            strncasecmp(line.data, openings[i], strlen(openings[i])) == 0)
            return !isdigit((uint8_t)slice_end(line)[-1]);
    return false;
}

struct error *svg_block_damaged(const char *cause)
{
    return error_new("the profile saved in this graph is damaged: %s", cause);
}

/* 0 if it is missing, or is not a number. */
static uint64_t number_attribute(struct slice element, struct slice opening)
{
    struct slice value = next_between(&element, opening, SLICE("\""));
    uint64_t number;
    return slice_to_number(value, &number) ? number : 0;
}

/* Appends one part to `block`, which has room for `size` bytes in all. */
static bool unpack_part(struct libdeflate_decompressor *decompressor, struct slice text,
                        struct buffer *block, size_t size)
{
    char *string = memory_format("%.*s", SLICE_ARGS(text));
    uint8_t *deflated = memory_new(text.size + 1, 1);
    int deflated_size = b64_pton(string, deflated, text.size + 1);
    size_t added = 0;
    bool sound = deflated_size > 0 &&
                 libdeflate_zlib_decompress(decompressor, deflated, (size_t)deflated_size,
                                            block->data + block->size, size - block->size,
                                            &added) == LIBDEFLATE_SUCCESS;
    block->size += added;
    free(deflated);
    free(string);
    return sound;
}

static struct error *unpack_parts(struct buffer *block, struct slice element, size_t size)
{
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    if (!decompressor)
        memory_exhausted();
    buffer_room(block, size);
    bool sound = true;
    struct slice part;
    while (sound && (part = next_between(&element, SLICE("<part"), SLICE("</part>"))).data) {
        slice_split(&part, '>');
        sound = unpack_part(decompressor, part, block, size);
    }
    libdeflate_free_decompressor(decompressor);

    if (!sound)
        return svg_block_damaged("its text has been changed");
    if (block->size != size || size == 0)
        return svg_block_damaged("some of it is missing");
    return svg_block_is_whole(buffer_slice(block)) ? nullptr
                                                   : svg_block_damaged("a section is cut");
}

struct error *svg_block_unpack(struct buffer *block, struct slice file)
{
    if (!find_block(&file))
        return error_new("this picture holds no profile: another tool drew it, or an editor "
                         "removed its <metadata>");
    const char *end = slice_find(file, SLICE("</metadata>"));
    if (!end)
        return svg_block_damaged("the file ends in the middle of it");
    struct slice element = slice_between(file.data, end),
                 rest = slice_between(end, slice_end(file));
    if (find_block(&rest))
        return error_new("this file holds several graphs; give each in a file of its own");

    uint64_t version = number_attribute(element, SLICE("data-version=\""));
    uint64_t size = number_attribute(element, SLICE("data-size=\""));
    if (version == 0)
        return svg_block_damaged("it has no version");
    if (version > SVG_BLOCK_VERSION)
        return error_new("the profile is saved in format version %llu, which needs a newer cflame",
                         (unsigned long long)version);
    return size > SVG_BLOCK_LIMIT ? too_large() : unpack_parts(block, element, size);
}
