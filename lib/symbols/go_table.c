/* The tables by which Go's runtime names and unwinds its own code. The layouts are those of
 * pcHeader, moduledata, _func and inlinedCall in Go's package runtime. */
#include "lib/symbols/go_table.h"

#include "lib/base/cursor.h"

static const struct go_layout {
    char magic[6];
    unsigned function_size;                   /* without the arrays that follow it */
    unsigned call_size, call_name, call_site; /* an inlined call, and where two of its fields are */
    unsigned module_function_data;            /* a word of the module's description */
} layouts[] = {
    {"\xf0\xff\xff\xff\0", 40, 20, 12, 16, 38}, /* 1.18 */
    {"\xf1\xff\xff\xff\0", 44, 16, 4, 8, 40},   /* 1.20 */
};

enum {
    MODULE_NAMES = 1, /* words */
    MODULE_FUNCTIONS = 13,
    MODULE_FINDER = 19,
    MODULE_TEXT = 22,
    MODULE_NEWER_FIELDS = 8,
    FUNCTION_NAME = 4, /* bytes */
    FUNCTION_STACK_VALUES = 16,
    FUNCTION_FILE_VALUES = 20,
    FUNCTION_LINE_VALUES = 24,
    FUNCTION_VALUE_COUNT = 28,
    FUNCTION_UNIT = 32,
    INLINE_VALUES = 2, /* places in the two arrays after a function */
    INLINE_TREE = 3,
    FLAG_OUTERMOST = 1,
    FLAG_MOVES_STACK = 2,
    INLINE_DEPTH_LIMIT = 256
};

static uint64_t number_at(struct slice bytes, uint64_t offset, size_t size)
{
    struct cursor cursor = cursor_over(slice_skip(bytes, offset));
    return cursor_number(&cursor, size);
}

static uint32_t u32_at(struct slice bytes, uint64_t offset)
{
    return (uint32_t)number_at(bytes, offset, 4);
}

/* Nothing names the module's description in a stripped file, but it starts with the addresses of
 * the table's header and of its names. */
static struct slice find_module(const struct elf_file *file, uint64_t header, uint64_t names)
{
    size_t word = elf_file_word_size(file);
    char start[16];
    memcpy(start, &header, word);
    memcpy(start + MODULE_NAMES * word, &names, word);
    static const char *const homes[] = {".go.module", ".noptrdata"};
    for (size_t i = 0; i < COUNT_OF(homes); i++) {
        struct slice data = elf_file_bytes(file, homes[i]);
        const char *found = slice_find(data, (struct slice){start, 2 * word});
        if (found)
            return slice_between(found, slice_end(data));
    }
    return SLICE("");
}

/* From Go 1.26 on, the functions' data lies in the table, between their records and the index that
 * the runtime finds them by. That tells its field from those that 1.27 put before it, with no new
 * magic number. Returns 0 if no field fits. */
static uint64_t find_function_data(const struct go_layout *layout, struct slice module, size_t word)
{
    uint64_t functions = number_at(module, MODULE_FUNCTIONS * word, word);
    uint64_t finder = number_at(module, MODULE_FINDER * word, word);
    for (size_t i = 0; i <= MODULE_NEWER_FIELDS; i++) {
        uint64_t address = number_at(module, (layout->module_function_data + i) * word, word);
        if (finder <= functions || (functions < address && address <= finder))
            return address;
    }
    return 0;
}

static bool read_header(struct go_table *table, const struct go_layout *layout,
                        const struct elf_file *file, uint64_t address)
{
    size_t word = elf_file_word_size(file);
    struct slice bytes = elf_file_bytes_at(file, address);
    struct cursor header = cursor_over(slice_skip(bytes, sizeof layout->magic));
    table->instruction_size = cursor_u8(&header);
    if (cursor_u8(&header) != word)
        return false;
    table->function_count = cursor_number(&header, word);
    cursor_array(&header, 2, word); /* a count of files, and a field that newer versions leave 0 */
    struct slice *parts[] = {&table->names, &table->unit_files, &table->files, &table->values,
                             &table->functions};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        *parts[i] = slice_skip(bytes, cursor_number(&header, word));

    struct slice module = find_module(file, address, address + bytes.size - table->names.size);
    table->layout = layout;
    table->text = number_at(module, MODULE_TEXT * word, word);
    uint64_t function_data = find_function_data(layout, module, word);
    table->function_data = function_data ? elf_file_bytes_at(file, function_data) : SLICE("");
    return table->text && table->function_count < table->functions.size / 8;
}

static bool search_section(struct go_table *table, const struct go_layout *layout,
                           const struct elf_file *file, const struct elf_section *section)
{
    struct slice rest = section->bytes, magic = {layout->magic, sizeof layout->magic};
    if (strstr(section->name, "gopclntab"))
        rest = slice_take(rest, magic.size);
    for (const char *at; (at = slice_find(rest, magic));) {
        uint64_t address = section->header.sh_addr + (uint64_t)(at - section->bytes.data);
        if (read_header(table, layout, file, address))
            return true;
        rest = slice_between(at + 1, slice_end(rest));
    }
    return false;
}

struct go_table go_table_find(const struct elf_file *file)
{
    /* In position-independent code, a C linker merges the table into other data. */
    static const char *const homes[] = {".gopclntab", ".data.rel.ro.gopclntab", ".data.rel.ro"};
    struct go_table table = {0};
    if (!elf_file_section(file, ".go.buildinfo"))
        return table;
    for (size_t i = 0; i < COUNT_OF(homes); i++) {
        const struct elf_section *section = elf_file_section(file, homes[i]);
        for (size_t j = 0; section && j < COUNT_OF(layouts); j++)
            if (search_section(&table, &layouts[j], file, section))
                return table;
    }
    return (struct go_table){0};
}

struct go_function {
    const struct go_table *table;
    struct slice record;
    uint64_t entry;
};

/* The index has an entry address and the place of a record for each function, then an end. */
static bool find_function(const struct go_table *table, uint64_t address,
                          struct go_function *function)
{
    uint64_t offset = address - table->text, low = 0, high = table->function_count + 1;
    while (table->layout && low < high) {
        uint64_t middle = low + (high - low) / 2;
        if (u32_at(table->functions, middle * 8) <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    if (!low || low > table->function_count)
        return false;
    struct slice item = slice_skip(table->functions, (low - 1) * 8);
    *function = (struct go_function){table, slice_skip(table->functions, u32_at(item, 4)),
                                     table->text + u32_at(item, 0)};
    return true;
}

/* A value that changes along the function, stored as pairs of a zigzag change in the value and the
 * number of instructions that it then holds for. Negative if there is none. */
static int32_t value_at(const struct go_function *function, unsigned field, uint64_t address)
{
    uint32_t start = u32_at(function->record, field), value = UINT32_MAX;
    struct cursor cursor = cursor_over(slice_skip(function->table->values, start));
    for (uint64_t end = function->entry; start && !cursor.overrun;) {
        uint32_t change = (uint32_t)cursor_varint(&cursor);
        if (!change && end != function->entry)
            break;
        value += -(change & 1) ^ change >> 1;
        end += cursor_varint(&cursor) * function->table->instruction_size;
        if (address < end)
            return (int32_t)value;
    }
    return -1;
}

bool go_table_frame(const struct go_table *table, uint64_t address, struct go_frame *frame)
{
    struct go_function function;
    if (!find_function(table, address, &function))
        return false;
    int32_t size = value_at(&function, FUNCTION_STACK_VALUES, address);
    uint64_t flags = number_at(function.record, table->layout->function_size - 3, 1);
    *frame = (struct go_frame){(uint32_t)size, flags & FLAG_OUTERMOST, flags & FLAG_MOVES_STACK};
    return size >= 0;
}

/* The record of the innermost call that was inlined at `address`, or nothing. */
static struct slice inlined_call_at(const struct go_function *function, uint64_t address)
{
    const struct go_layout *layout = function->table->layout;
    uint64_t value_count = u32_at(function->record, FUNCTION_VALUE_COUNT);
    uint64_t data_count = number_at(function->record, layout->function_size - 1, 1);
    if (value_count <= INLINE_VALUES || data_count <= INLINE_TREE)
        return SLICE("");
    int32_t index = value_at(function, layout->function_size + 4 * INLINE_VALUES, address);
    uint64_t tree =
        u32_at(function->record, layout->function_size + 4 * (value_count + INLINE_TREE));
    if (index < 0)
        return SLICE("");
    return slice_skip(function->table->function_data, tree + (uint64_t)index * layout->call_size);
}

static struct source_frame frame_at(const struct go_function *function, uint32_t name,
                                    uint64_t address, bool lines)
{
    const struct go_table *table = function->table;
    struct source_frame frame = {string_at(table->names, name)};
    int32_t file = lines ? value_at(function, FUNCTION_FILE_VALUES, address) : -1;
    if (file >= 0) {
        uint64_t slot = (uint64_t)u32_at(function->record, FUNCTION_UNIT) + (uint64_t)file;
        frame.file = string_at(table->files, u32_at(table->unit_files, 4 * slot));
        frame.line = (uint32_t)MAX(0, value_at(function, FUNCTION_LINE_VALUES, address));
    }
    return frame;
}

bool go_table_frames_at(const struct go_table *table, uint64_t address,
                        const struct symbol_options *options, source_frames *frames)
{
    struct go_function function;
    /* C code that is linked in has an entry in the index, but no values. */
    if (!find_function(table, address, &function) ||
        value_at(&function, FUNCTION_STACK_VALUES, address) < 0)
        return false;
    struct slice call;
    for (unsigned depth = 0;
         depth < INLINE_DEPTH_LIMIT && (call = inlined_call_at(&function, address)).size; depth++) {
        uint32_t name = u32_at(call, table->layout->call_name);
        if (!options->no_inline)
            ARRAY_PUSH(frames, frame_at(&function, name, address, options->lines));
        address = function.entry + u32_at(call, table->layout->call_site);
    }
    uint32_t name = u32_at(function.record, FUNCTION_NAME);
    ARRAY_PUSH(frames, frame_at(&function, name, address, options->lines));
    source_frames_reverse(frames);
    return true;
}
