/* Perf maps and jitdump files, as in jit-interface.txt and jitdump-specification.txt of perf's
 * documentation. */
#include "lib/symbols/jit_formats.h"

#include "lib/base/cursor.h"
#include "lib/symbols/files.h"

enum {
    JITDUMP_MAGIC = 0x4a695444,
    JITDUMP_HEADER_SIZE = 40,
    JITDUMP_CPU_CLOCK = 1,
    RECORD_LIMIT = 256 << 20,
    RECORD_LOAD = 0,
    RECORD_MOVE = 1,
    LAST_RECORD_TYPE = 4,
    LOAD_SIZE = 56 /* up to the name */
};

#define LONGEST_PAUSE (UINT64_C(1) << 56) /* two years of nanoseconds */

size_t perf_map_parse(struct jit_index *index, struct slice text, struct jit_birth birth)
{
    const char *last = slice_find_last(text, '\n');
    struct slice rest = slice_between(text.data, last ? last + 1 : text.data);
    size_t used = rest.size;
    while (rest.size) {
        struct jit_function function = {.name = trim_line(slice_split(&rest, '\n'))};
        if (take_hex_field(&function.name, &function.start) &&
            take_hex_field(&function.name, &function.size))
            jit_index_add(index, function, birth);
    }
    return used;
}

static size_t parse_header(struct jitdump *dump, struct slice bytes)
{
    struct cursor header = cursor_over(bytes);
    uint32_t magic = cursor_u32(&header);
    cursor_u32(&header); /* version */
    uint32_t size = cursor_u32(&header);
    cursor_u64(&header); /* machine and padding */
    dump->pid = cursor_u32(&header);
    cursor_u64(&header); /* time */
    dump->has_own_clock |= cursor_u64(&header) & JITDUMP_CPU_CLOCK;
    if (header.overrun)
        return 0;
    dump->is_unusable = magic != JITDUMP_MAGIC || size < JITDUMP_HEADER_SIZE || size > RECORD_LIMIT;
    dump->has_header = size <= bytes.size;
    return dump->has_header ? size : 0;
}

static void parse_code_record(struct jit_index *index, uint32_t type, struct cursor record,
                              struct jit_birth birth)
{
    cursor_bytes(&record, 16); /* process, thread, and the address again */
    const struct jit_function *moved =
        type == RECORD_MOVE ? jit_index_find(index, cursor_u64(&record), birth.latest) : nullptr;
    struct jit_function function = {.start = cursor_u64(&record)};
    function.size = cursor_u64(&record);
    cursor_u64(&record); /* a serial number */
    if (type == RECORD_LOAD)
        function.name = cursor_string(&record);
    else if (moved)
        function.name = moved->name;
    if (!record.overrun)
        jit_index_add(index, function, birth);
}

struct record_prefix {
    uint32_t type, size;
    uint64_t time;
};

/* Tells a record from noise. One that places code has the process's id, and the first that does so
 * after noise has the same address twice. */
static bool is_plausible(const struct jitdump *dump, struct record_prefix prefix,
                         struct cursor body)
{
    bool is_ours = cursor_u32(&body) == dump->pid;
    cursor_u32(&body); /* thread */
    uint64_t address = cursor_u64(&body);
    if (prefix.size < sizeof prefix || prefix.size > RECORD_LIMIT)
        return false;
    if (prefix.type == RECORD_LOAD && is_ours && address && address == cursor_u64(&body))
        return true;
    return !dump->is_out_of_step && prefix.type <= LAST_RECORD_TYPE &&
           (prefix.type > RECORD_MOVE ? prefix.time - dump->last_time < LONGEST_PAUSE : is_ours);
}

/* Returns how many bytes were used, or 0 to wait for more. When a runtime forks, both processes
 * write out its buffer, so a part of a record can come twice. That is passed over a byte at a time.
 */
static size_t parse_record(struct jit_index *index, struct jitdump *dump, struct slice bytes)
{
    struct cursor cursor = cursor_over(bytes);
    struct record_prefix prefix = {.type = cursor_u32(&cursor)};
    prefix.size = cursor_u32(&cursor);
    prefix.time = cursor_u64(&cursor);
    if (bytes.size < LOAD_SIZE) /* nothing shorter places code */
        return 0;
    if (!is_plausible(dump, prefix, cursor)) {
        dump->is_out_of_step = true;
        return 1;
    }
    struct slice body = cursor_bytes(&cursor, prefix.size - sizeof prefix);
    if (cursor.overrun)
        return 0;
    dump->is_out_of_step = false;
    dump->last_time = prefix.time;
    if (prefix.type == RECORD_LOAD || prefix.type == RECORD_MOVE)
        parse_code_record(index, prefix.type, cursor_over(body),
                          dump->has_own_clock ? (struct jit_birth){0, UINT64_MAX}
                                              : (struct jit_birth){prefix.time, prefix.time});
    return prefix.size;
}

size_t jitdump_parse(struct jit_index *index, struct jitdump *dump, struct slice bytes)
{
    size_t used = dump->has_header || dump->is_unusable ? 0 : parse_header(dump, bytes);
    if (dump->is_unusable)
        return bytes.size;
    for (size_t step = dump->has_header; step; used += step)
        step = parse_record(index, dump, slice_skip(bytes, used));
    return used;
}
