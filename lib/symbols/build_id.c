/* The linker's fingerprint of a binary. */
#include "lib/symbols/build_id.h"

#include <elf.h>

#include "lib/base/cursor.h"

struct build_id build_id_of(struct slice bytes)
{
    struct build_id id = {.size = (uint8_t)MIN(bytes.size, BUILD_ID_LIMIT)};
    if (id.size)
        memcpy(id.bytes, bytes.data, id.size);
    return id;
}

bool build_id_matches(const struct build_id *a, const struct build_id *b)
{
    if (!a->size || !b->size)
        return false;
    if (a->size == BUILD_ID_PERF_LIMIT || b->size == BUILD_ID_PERF_LIMIT)
        return memcmp(a->bytes, b->bytes, BUILD_ID_PERF_LIMIT) == 0;
    return slice_equal(build_id_slice(a), build_id_slice(b));
}

struct build_id_text build_id_text(const struct build_id *id)
{
    struct build_id_text text = {0};
    for (size_t i = 0; i < id->size; i++)
        snprintf(&text.hex[2 * i], 3, "%02x", (uint8_t)id->bytes[i]);
    return text;
}

static struct slice take_padded(struct cursor *cursor, uint64_t size)
{
    struct slice field = cursor_bytes(cursor, size);
    cursor->rest = slice_skip(cursor->rest, -size & 3);
    return field;
}

struct build_id build_id_in_notes(struct slice notes)
{
    for (struct cursor cursor = cursor_over(notes); cursor.rest.size;) {
        uint32_t owner_size = cursor_u32(&cursor);
        uint32_t value_size = cursor_u32(&cursor);
        uint32_t type = cursor_u32(&cursor);
        struct slice owner = take_padded(&cursor, owner_size);
        struct slice value = take_padded(&cursor, value_size);
        if (type == NT_GNU_BUILD_ID && slice_equal(owner, SLICE("GNU\0")))
            return build_id_of(value);
    }
    return (struct build_id){0};
}
