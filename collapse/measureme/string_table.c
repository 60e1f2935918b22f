/* Following virtual ids and references. */
#include "collapse/measureme/string_table.h"

#include <inttypes.h>

#include "lib/base/cursor.h"

/* Limits on a string with its references followed. Those count as bytes, which stops any cycle. */
enum {
    LONGEST_LABEL = 64 << 10,
    LONGEST_WHOLE = 16 << 20,
    MOST_REPEATS = 16, /* of all the file's strings, lest a few references stand for megabytes */
};

static struct measureme_mapping mapping_at(const struct string_table *table, uint32_t number)
{
    struct cursor cursor = cursor_over(slice_skip(table->index, 2 * table->id_size * (number - 1)));
    struct measureme_mapping mapping = {cursor_number(&cursor, table->id_size)};
    mapping.address = cursor_number(&cursor, table->id_size);
    return mapping;
}

static uint32_t find_mapping(const struct string_table *table, uint64_t id)
{
    uint32_t hash = hash_number(id);
    ID_TABLE_CANDIDATES (slot, &table->mappings, hash)
        if (slot->hash == hash && mapping_at(table, slot->id).virtual_id == id)
            return slot->id;
    return 0;
}

void string_table_init(struct string_table *table, const struct pages *pages)
{
    *table = (struct string_table){
        .strings = buffer_slice(&pages->strings),
        .index = slice_skip(buffer_slice(&pages->index), sizeof(struct measureme_header)),
        .id_size = pages->id_size,
    };
    size_t count = MIN(table->index.size / (2 * table->id_size), UINT32_MAX);
    for (uint32_t number = count; number > 0; number--) { /* the last mapping of an id holds */
        uint64_t id = mapping_at(table, number).virtual_id;
        if (!find_mapping(table, id))
            id_table_add(&table->mappings, hash_number(id), number);
    }
}

void string_table_deinit(struct string_table *table)
{
    id_table_deinit(&table->mappings);
    ARRAY_FREE(&table->waiting);
}

uint64_t string_table_address(const struct string_table *table, uint64_t id)
{
    uint64_t address = id - MEASUREME_FIRST_CONCRETE_ID;
    if (id < MEASUREME_FIRST_CONCRETE_ID) {
        uint32_t number = find_mapping(table, id);
        address = number ? mapping_at(table, number).address : 0;
    }
    return address >= sizeof(struct measureme_header) && address < table->strings.size ? address
                                                                                       : 0;
}

static struct cursor cursor_at(const struct string_table *table, uint64_t address)
{
    return cursor_over(address ? slice_skip(table->strings, address) : SLICE(""));
}

struct error *string_table_text(struct string_table *table, uint64_t address, enum string_part part,
                                struct buffer *text)
{
    struct cursor cursor = cursor_at(table, address);
    text->size = table->waiting.count = 0;
    size_t most = part == STRING_LABEL ? 0 : MIN(MOST_REPEATS * table->strings.size, LONGEST_WHOLE);
    most = MAX(most, LONGEST_LABEL);
    for (size_t seen = 0; seen <= most; seen++) {
        uint8_t byte = cursor_u8(&cursor);
        uint64_t id =
            byte == MEASUREME_STRING_REFERENCE ? cursor_number(&cursor, table->id_size) : 0;
        if (cursor.overrun) {
            text->size = 0;
            return nullptr;
        }
        if (byte == MEASUREME_STRING_REFERENCE) {
            ARRAY_PUSH(&table->waiting, cursor.rest);
            cursor = cursor_at(table, string_table_address(table, id));
        } else if (byte == MEASUREME_STRING_END && table->waiting.count) {
            cursor = cursor_over(table->waiting.items[--table->waiting.count]);
        } else if (byte == MEASUREME_STRING_END ||
                   (byte == MEASUREME_ARGUMENT && part == STRING_LABEL)) {
            return nullptr;
        } else {
            buffer_add_byte(text, (char)byte);
        }
    }
    return error_new("the string at address %" PRIu64 " refers to itself, or passes the limit of "
                     "%zu KiB",
                     address, most >> 10);
}
