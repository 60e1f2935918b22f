/* Perf maps and jitdump files, as in jit-interface.txt and jitdump-specification.txt of perf's
 * documentation. */
#include "lib/symbols/jit_formats.h"

#include "lib/base/cursor.h"
#include "lib/symbols/files.h"

enum {
    JITDUMP_MAGIC = 0x4a695444,
    JITDUMP_HEADER_SIZE = 40,
    JITDUMP_CPU_CLOCK = 1,
    RECORD_PREFIX_SIZE = 16,
    RECORD_LIMIT = 256 << 20,
    RECORD_LOAD = 0,
    RECORD_MOVE = 1
};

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
    cursor_bytes(&header, 20); /* machine, padding, process and time */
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
        type == RECORD_MOVE ? jit_index_find(index, cursor_u64(&record), birth.latest) : NULL;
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

size_t jitdump_parse(struct jit_index *index, struct jitdump *dump, struct slice bytes)
{
    size_t used = dump->has_header || dump->is_unusable ? 0 : parse_header(dump, bytes);
    while (dump->has_header && !dump->is_unusable) {
        struct cursor cursor = cursor_over(slice_skip(bytes, used));
        uint32_t type = cursor_u32(&cursor);
        uint32_t size = cursor_u32(&cursor);
        uint64_t time = cursor_u64(&cursor);
        dump->is_unusable = !cursor.overrun && (size < RECORD_PREFIX_SIZE || size > RECORD_LIMIT);
        struct slice body = cursor_bytes(&cursor, size - RECORD_PREFIX_SIZE);
        if (cursor.overrun)
            break;
        if (type == RECORD_LOAD || type == RECORD_MOVE)
            parse_code_record(index, type, cursor_over(body),
                              dump->has_own_clock ? (struct jit_birth){0, UINT64_MAX}
                                                  : (struct jit_birth){time, time});
        used += size;
    }
    return dump->is_unusable ? bytes.size : used;
}
