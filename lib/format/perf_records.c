/* Taking perf's records apart. */
#include "lib/format/perf_records.h"

#include <inttypes.h>

#include "lib/base/cursor.h"

enum {
    WORD = sizeof(uint64_t),
    FIRST_ATTRIBUTE_SIZE = 64,
    TRAILER_FIELDS = PERF_FIELD_TID | PERF_FIELD_TIME | PERF_FIELD_ID | PERF_FIELD_STREAM_ID |
                     PERF_FIELD_CPU | PERF_FIELD_IDENTIFIER,
};

bool perf_take(struct slice *bytes, void *into, size_t size)
{
    if (bytes->size < size)
        return false;
    memcpy(into, bytes->data, size);
    *bytes = slice_skip(*bytes, size);
    return true;
}

/* Returns the next `size` bytes without consuming them, or nothing if they have not all come. */
static struct slice look_ahead(struct perf_framer *framer, struct slice *bytes, size_t size)
{
    struct buffer *partial = &framer->partial;
    if (partial->size == 0 && bytes->size >= size)
        return slice_take(*bytes, size);
    if (partial->size < size) {
        struct slice more = slice_take(*bytes, size - partial->size);
        buffer_add(partial, more);
        *bytes = slice_skip(*bytes, more.size);
    }
    return slice_take(buffer_slice(partial), partial->size < size ? 0 : size);
}

static void consume(struct perf_framer *framer, struct slice *bytes, size_t size)
{
    if (framer->partial.size)
        framer->partial.size = 0;
    else
        *bytes = slice_skip(*bytes, size);
    framer->offset += size;
}

static uint64_t payload_after(struct slice record)
{
    struct cursor body = cursor_over(perf_body_of(record));
    uint32_t kind = perf_header_of(record).kind;
    if (kind == PERF_KIND_TRACING_DATA)
        return cursor_u32(&body);
    return kind == PERF_KIND_AUXTRACE ? cursor_u64(&body) : 0;
}

struct error *perf_framer_next(struct perf_framer *framer, struct slice *bytes,
                               struct slice *record)
{
    *record = SLICE("");
    if (framer->wants_preamble) {
        static const struct perf_preamble expected = {PERF_MAGIC, sizeof expected};
        struct slice preamble = look_ahead(framer, bytes, sizeof expected);
        if (preamble.size == 0)
            return nullptr;
        if (!slice_equal(preamble, KEY_OF(expected)))
            return error_new("the stream does not start as perf's does");
        consume(framer, bytes, preamble.size);
        framer->wants_preamble = false;
    }
    size_t skipped = MIN(framer->to_skip, bytes->size);
    *bytes = slice_skip(*bytes, skipped);
    framer->to_skip -= skipped;
    framer->offset += skipped;

    struct slice header = look_ahead(framer, bytes, sizeof(struct perf_header));
    if (header.size == 0)
        return nullptr;
    size_t size = perf_header_of(header).size;
    if (size < sizeof(struct perf_header))
        return error_new("the record at offset %" PRIu64 " is damaged: its size is %zu",
                         framer->offset, size);
    *record = look_ahead(framer, bytes, size);
    if (record->size) {
        consume(framer, bytes, size);
        framer->to_skip = payload_after(*record);
    }
    return nullptr;
}

bool perf_framer_is_cut_short(const struct perf_framer *framer)
{
    return framer->partial.size || framer->to_skip;
}

void perf_framer_deinit(struct perf_framer *framer)
{
    buffer_deinit(&framer->partial);
}

struct error *perf_events_add(struct perf_events *events, struct slice body)
{
    struct perf_attribute attribute = {0};
    memcpy(&attribute, body.data, MIN(body.size, FIRST_ATTRIBUTE_SIZE));
    size_t size = attribute.size ? attribute.size : FIRST_ATTRIBUTE_SIZE;
    if (size < FIRST_ATTRIBUTE_SIZE || size > body.size)
        return error_new("the description of an event is damaged");
    memcpy(&attribute, body.data, MIN(size, sizeof attribute));

    for (struct slice ids = slice_skip(body, size); ids.size >= WORD; ids = slice_skip(ids, WORD)) {
        uint32_t index = interner_add(&events->ids, slice_take(ids, WORD));
        ARRAY_EXTEND(&events->event_by_id, (size_t)index + 1);
        events->event_by_id.items[index] = (uint32_t)events->attributes.count;
    }
    ARRAY_PUSH(&events->attributes, attribute);
    return nullptr;
}

int perf_events_find_id(const struct perf_events *events, uint64_t id)
{
    uint32_t index = interner_find(&events->ids, KEY_OF(id));
    return index ? (int)events->event_by_id.items[index] : -1;
}

static size_t count_bits(uint64_t bits)
{
    size_t count = 0;
    for (; bits; bits &= bits - 1)
        count++;
    return count;
}

int perf_events_find(const struct perf_events *events, struct slice record)
{
    if (events->attributes.count <= 1)
        return (int)events->attributes.count - 1;

    /* perf makes sure that all its events keep their id in the same place. */
    const struct perf_attribute *first = events->attributes.items;
    bool is_sample = perf_header_of(record).kind == PERF_KIND_SAMPLE;
    if (!(first->fields & (PERF_FIELD_IDENTIFIER | PERF_FIELD_ID)) ||
        !(is_sample || first->flags & PERF_FLAG_SAMPLE_ID_ALL))
        return 0;
    uint64_t passed = is_sample
                          ? PERF_FIELD_IP | PERF_FIELD_TID | PERF_FIELD_TIME | PERF_FIELD_ADDRESS
                          : PERF_FIELD_STREAM_ID | PERF_FIELD_CPU;
    size_t distance =
        first->fields & PERF_FIELD_IDENTIFIER ? 0 : count_bits(first->fields & passed);
    struct slice body = perf_body_of(record);
    if (distance >= body.size / WORD)
        return -1;
    uint64_t id = perf_word(body, is_sample ? distance : body.size / WORD - 1 - distance);
    return id ? perf_events_find_id(events, id) : 0; /* the records that perf makes up have none */
}

void perf_events_deinit(struct perf_events *events)
{
    ARRAY_FREE(&events->attributes);
    interner_deinit(&events->ids);
    ARRAY_FREE(&events->event_by_id);
}

static uint64_t word_if(struct cursor *cursor, uint64_t present)
{
    return present ? cursor_u64(cursor) : 0;
}

/* The fields that samples and trailers share, and those between them. */
static void read_origin(struct perf_sample *sample, uint64_t fields, struct cursor *body)
{
    if (fields & PERF_FIELD_TID) {
        sample->task.pid = (int32_t)cursor_u32(body);
        sample->task.tid = (int32_t)cursor_u32(body);
    }
    sample->time = word_if(body, fields & PERF_FIELD_TIME);
    word_if(body, fields & PERF_FIELD_ADDRESS);
    if (fields & PERF_FIELD_ID)
        sample->id = cursor_u64(body);
    word_if(body, fields & PERF_FIELD_STREAM_ID);
    word_if(body, fields & PERF_FIELD_CPU);
}

/* Returns the counters, each a value and then its id and losses if the format has them. A lone
 * counter has its times in between. */
static struct slice read_counters(uint64_t format, struct cursor *body)
{
    size_t times = count_bits(format & (PERF_READ_TIME_ENABLED | PERF_READ_TIME_RUNNING));
    size_t words = 1 + count_bits(format & (PERF_READ_ID | PERF_READ_LOST));
    if (!(format & PERF_READ_GROUP))
        return cursor_array(body, times + words, WORD);
    uint64_t count = cursor_u64(body);
    cursor_array(body, times, WORD);
    return cursor_array(body, count, words * WORD);
}

bool perf_counter_next(struct slice *counters, uint64_t format, struct perf_counter *counter)
{
    struct cursor cursor = cursor_over(*counters);
    counter->value = cursor_u64(&cursor);
    if (!(format & PERF_READ_GROUP)) {
        word_if(&cursor, format & PERF_READ_TIME_ENABLED);
        word_if(&cursor, format & PERF_READ_TIME_RUNNING);
    }
    counter->id = cursor_u64(&cursor);
    word_if(&cursor, format & PERF_READ_LOST);
    *counters = cursor.rest;
    return !cursor.overrun;
}

static struct slice read_branches(uint64_t fields, struct cursor *body)
{
    uint64_t count = cursor_u64(body);
    word_if(body, fields & PERF_BRANCH_HARDWARE_INDEX);
    struct slice branches = cursor_array(body, count, sizeof(struct perf_branch));
    if (fields & PERF_BRANCH_COUNTERS)
        cursor_array(body, count, WORD);
    return branches;
}

bool perf_sample_read(struct perf_sample *sample, const struct perf_attribute *attribute,
                      struct slice record)
{
    *sample = (struct perf_sample){.task = {-1, -1}};
    struct cursor body = cursor_over(perf_body_of(record));
    uint64_t fields = attribute->fields;
    if (perf_header_of(record).kind != PERF_KIND_SAMPLE) {
        fields &= attribute->flags & PERF_FLAG_SAMPLE_ID_ALL ? TRAILER_FIELDS : 0;
        cursor_bytes(&body, body.rest.size - count_bits(fields) * WORD);
        read_origin(sample, fields, &body);
        return !body.overrun;
    }

    sample->id = word_if(&body, fields & PERF_FIELD_IDENTIFIER);
    sample->ip = word_if(&body, fields & PERF_FIELD_IP);
    read_origin(sample, fields, &body);
    sample->period = fields & PERF_FIELD_PERIOD ? cursor_u64(&body) : attribute->period;
    if (fields & PERF_FIELD_READ)
        sample->counters = read_counters(attribute->read_format, &body);
    if (fields & PERF_FIELD_CHAIN)
        sample->chain = cursor_array(&body, cursor_u64(&body), WORD);
    if (fields & PERF_FIELD_RAW)
        cursor_bytes(&body, cursor_u32(&body));
    if (fields & PERF_FIELD_BRANCHES)
        sample->branches = read_branches(attribute->branch_fields, &body);
    sample->abi = (enum perf_abi)word_if(&body, fields & PERF_FIELD_USER_REGISTERS);
    if (sample->abi != PERF_ABI_NONE)
        sample->registers = cursor_array(&body, count_bits(attribute->user_registers), WORD);
    sample->stack_room = cursor_bytes(&body, word_if(&body, fields & PERF_FIELD_USER_STACK));
    sample->stack = slice_take(sample->stack_room, word_if(&body, sample->stack_room.size));
    return !body.overrun;
}

void perf_sample_add_trimmed(struct buffer *out, const struct perf_sample *sample,
                             struct slice record)
{
    /* A size of zero would also take away the field that follows the bytes. */
    uint64_t kept = roundup(MAX(sample->stack.size, 1), WORD);
    if (kept >= sample->stack_room.size) {
        buffer_add(out, record);
        return;
    }
    struct perf_header header = perf_header_of(record);
    header.size -= (uint16_t)(sample->stack_room.size - kept);
    buffer_add(out, KEY_OF(header));
    buffer_add(out, slice_between(perf_body_of(record).data, sample->stack_room.data - WORD));
    buffer_add(out, KEY_OF(kept));
    buffer_add(out, slice_take(sample->stack_room, kept));
    buffer_add(out, slice_between(slice_end(sample->stack_room), slice_end(record)));
}
