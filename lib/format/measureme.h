/* The layout of measureme's files (.mm_profdata), version 9. It needs only libc, so that code which
 * runs inside other programs can write them. All numbers are little-endian.
 *
 * A file is a header and then pages. The pages of each stream, joined, start with a header too:
 *
 *     events    struct measureme_event...; an interval comes when it ends, so after those inside it
 *     strings   text and references, each string ended by MEASUREME_STRING_END
 *     index     struct measureme_mapping..., which give virtual ids their strings
 */
#pragma once

#include <stdint.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "structs are copied, not swapped");

enum {
    MEASUREME_VERSION = 9,
    MEASUREME_NARROW_VERSION = 8, /* the same, but ids and addresses have 32 bits */
    MEASUREME_MOST_PAGE_BYTES = 256 << 10,
};

/* The tags of pages. */
enum measureme_stream {
    MEASUREME_EVENTS,
    MEASUREME_STRINGS,
    MEASUREME_INDEX,
    MEASUREME_STREAM_COUNT,
};

struct measureme_header {
    char magic[4];
    uint32_t version;
};

static inline struct measureme_header measureme_file_header(void)
{
    return (struct measureme_header){{'M', 'M', 'P', 'D'}, MEASUREME_VERSION};
}

static inline struct measureme_header measureme_stream_header(enum measureme_stream stream)
{
    static const struct measureme_header headers[MEASUREME_STREAM_COUNT] = {
        [MEASUREME_EVENTS] = {{'M', 'M', 'E', 'S'}, MEASUREME_VERSION},
        [MEASUREME_STRINGS] = {{'M', 'M', 'S', 'D'}, MEASUREME_VERSION},
        [MEASUREME_INDEX] = {{'M', 'M', 'S', 'I'}, MEASUREME_VERSION},
    };
    return headers[stream];
}

struct __attribute__((packed)) measureme_page {
    uint8_t stream;
    uint32_t size; /* of what follows */
};

/* Strings. An id is virtual, and means what the index says, or else is concrete: it is
 * MEASUREME_FIRST_CONCRETE_ID plus the string's address. Addresses count the stream's header. */
enum {
    MEASUREME_LAST_USER_ID = 100000000, /* virtual ids from 0 to here are the program's to assign */
    MEASUREME_METADATA_ID = 100000001,  /* virtual; see MEASUREME_METADATA_FORMAT */
    MEASUREME_INVALID_ID = 100000002,
    MEASUREME_FIRST_CONCRETE_ID = 100000003,
};

/* Bytes with a meaning in a string. UTF-8 never holds the first two. */
enum {
    MEASUREME_STRING_END = 0xff,
    MEASUREME_STRING_REFERENCE = 0xfe, /* followed by the 64-bit id of a string to put here */
    MEASUREME_ARGUMENT = 0x1e,         /* in an event's id: starts each argument after the label */
};

struct measureme_mapping {
    uint64_t virtual_id, address;
};

/* For printf: nanoseconds since 1970 at time 0 (unsigned long long), the process id (int), and the
 * command, escaped for JSON. A counter of another name means that "times" count something else. */
#define MEASUREME_WALL_TIME "wall-time"
#define MEASUREME_METADATA_FORMAT                                                                  \
    "{ \"start_time\": %llu, \"process_id\": %d, \"cmd\": \"%s\", \"counter\": { \"name\": "       \
    "\"" MEASUREME_WALL_TIME "\", \"units\": [[\"ns\", 1], [\"μs\", 1000], [\"ms\", 1000000], "    \
    "[\"s\", 1000000000]] } }"

/* An event holds two numbers of 48 bits. They are an interval's start and end, in nanoseconds,
 * unless the second is one of these marks. */
#define MEASUREME_INSTANT UINT64_C(0xffffffffffff) /* the first is a time */
#define MEASUREME_INTEGER UINT64_C(0xfffffffffffe) /* the first is a value */
#define MEASUREME_LAST_TIME UINT64_C(0xfffffffffffd)
#define MEASUREME_MOST_VALUE UINT64_C(0xffffffffffff)

struct measureme_event {
    uint64_t kind, id; /* strings: a category; a label and its arguments */
    uint32_t thread;
    uint32_t first_low, second_low;
    uint16_t second_high, first_high;
};

static_assert(sizeof(struct measureme_event) == 32, "events have no padding");

static inline struct measureme_event measureme_event(uint64_t kind, uint64_t id, uint32_t thread,
                                                     uint64_t first, uint64_t second)
{
    return (struct measureme_event){
        .kind = kind,
        .id = id,
        .thread = thread,
        .first_low = (uint32_t)first,
        .second_low = (uint32_t)second,
        .second_high = (uint16_t)(second >> 32),
        .first_high = (uint16_t)(first >> 32),
    };
}

static inline uint64_t measureme_first(const struct measureme_event *event)
{
    return (uint64_t)event->first_high << 32 | event->first_low;
}

static inline uint64_t measureme_second(const struct measureme_event *event)
{
    return (uint64_t)event->second_high << 32 | event->second_low;
}

static inline bool measureme_is_interval(const struct measureme_event *event)
{
    return measureme_second(event) <= MEASUREME_LAST_TIME;
}
