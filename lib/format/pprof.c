/* Splitting a pprof file into its fields, for protobuf-c to unpack. */
#include "lib/format/pprof.h"

#include "lib/base/buffer.h"
#include "lib/base/cursor.h"

#include "lib/format/pprof.pb-c.c" /* NOLINT(bugprone-suspicious-include): it is generated */

enum {
    FIELD_SAMPLE = 2,
    FIELD_STRING = 6,
    FIELD_LAST = 15, /* of those that pprof defines */
    CONVINCING_FIELDS = 4,
};

/* Tables grow about tenfold in unpacking, but empty entries would grow fiftyfold. */
constexpr size_t MOST_UNPACKED_BYTES = (size_t)PPROF_MOST_BYTES * 12;

struct field {
    uint64_t number;
    ProtobufCWireType wire_type;
    struct slice whole, payload;
};

/* Returns false if there is no such wire type, or the field runs past the end. */
static bool take_field(struct cursor *cursor, struct field *field)
{
    const char *start = cursor->rest.data;
    uint64_t key = cursor_varint(cursor);
    *field = (struct field){key >> 3, key & 7};
    if (field->wire_type == PROTOBUF_C_WIRE_TYPE_VARINT)
        cursor_varint(cursor);
    else if (field->wire_type == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED)
        field->payload = cursor_bytes(cursor, cursor_varint(cursor));
    else if (field->wire_type == PROTOBUF_C_WIRE_TYPE_64BIT)
        cursor_u64(cursor);
    else if (field->wire_type == PROTOBUF_C_WIRE_TYPE_32BIT)
        cursor_u32(cursor);
    else
        return false;
    field->whole = slice_between(start, cursor->rest.data);
    return field->number > 0 && !cursor->overrun;
}

static bool is_message(struct slice bytes)
{
    struct cursor cursor = cursor_over(bytes);
    struct field field;
    while (cursor.rest.size)
        if (!take_field(&cursor, &field))
            return false;
    return true;
}

static bool fits_schema(const struct field *field)
{
    const ProtobufCFieldDescriptor *known =
        protobuf_c_message_descriptor_get_field(&pprof__profile__descriptor, field->number);
    bool has_payload = field->wire_type == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED;
    if (!known)
        return true;
    if (known->type == PROTOBUF_C_TYPE_MESSAGE)
        return has_payload && is_message(field->payload);
    if (has_payload)
        return known->label == PROTOBUF_C_LABEL_REPEATED;
    return field->wire_type == PROTOBUF_C_WIRE_TYPE_VARINT && field->number != FIELD_STRING;
}

/* There is no signature, and producers order the fields as they please. Text can pass for a few
 * fields, but not for the small numbers inside them. */
bool pprof_recognise(struct slice head)
{
    struct cursor cursor = cursor_over(head);
    bool is_binary = false;
    for (unsigned count = 0; cursor.rest.size && !(is_binary && count >= CONVINCING_FIELDS);
         count++) {
        struct field field;
        if (!take_field(&cursor, &field))
            return is_binary && cursor.overrun;
        if (field.number > FIELD_LAST || !fits_schema(&field))
            return false;
        if (field.number == FIELD_STRING)
            is_binary |= field.payload.size == 0;
        else if (field.payload.size)
            is_binary |= field.payload.data[0] == '\b'; /* the key of a field 1 that is a number */
    }
    return is_binary;
}

static void *allocate(void *arena, size_t size)
{
    bool too_much = ((struct arena *)arena)->reserved + size > MOST_UNPACKED_BYTES;
    return too_much ? nullptr : arena_allocate(arena, size);
}

static void keep([[maybe_unused]] void *arena, [[maybe_unused]] void *block)
{
}

static void *unpack(const ProtobufCMessageDescriptor *type, struct slice bytes, struct arena *arena)
{
    ProtobufCAllocator allocator = {allocate, keep, arena};
    return protobuf_c_message_unpack(type, &allocator, bytes.size, (const uint8_t *)bytes.data);
}

static struct error *damaged(const struct pprof_file *file, const char *place, const char *how)
{
    return error_new("the pprof data is %s, at byte %td of its uncompressed form", how,
                     place - file->bytes.data);
}

static struct error *gather_tables(const struct pprof_file *file, struct buffer *tables)
{
    struct cursor cursor = cursor_over(file->bytes);
    while (cursor.rest.size) {
        const char *place = cursor.rest.data;
        struct field field;
        if (!take_field(&cursor, &field))
            return damaged(file, place, cursor.overrun ? "cut short" : "damaged");
        if (!fits_schema(&field))
            return damaged(file, place, "damaged");
        if (field.number != FIELD_SAMPLE)
            buffer_add(tables, field.whole);
    }
    return nullptr;
}

struct error *pprof_open(struct pprof_file *file, struct slice bytes)
{
    *file = (struct pprof_file){.bytes = bytes, .unread = bytes};
    struct buffer tables = {0};
    struct error *error = gather_tables(file, &tables);
    if (!error)
        file->profile = unpack(&pprof__profile__descriptor, buffer_slice(&tables), &file->tables);
    buffer_deinit(&tables);
    if (!error && !file->profile)
        return error_new("the pprof data is damaged: its tables cannot be unpacked");
    return error;
}

struct error *pprof_next_sample(struct pprof_file *file, const Pprof__Sample **sample)
{
    struct cursor cursor = cursor_over(file->unread);
    struct field field;
    *sample = nullptr;
    do
        if (!take_field(&cursor, &field))
            return nullptr;
    while (field.number != FIELD_SAMPLE);
    file->unread = cursor.rest;

    if (file->sample.reserved > 1 << 20)
        arena_deinit(&file->sample);
    *sample = unpack(&pprof__sample__descriptor, field.payload, &file->sample);
    return *sample ? nullptr : damaged(file, field.whole.data, "damaged");
}

void pprof_close(struct pprof_file *file)
{
    arena_deinit(&file->tables);
    arena_deinit(&file->sample);
}
