/* Functions, inlined calls and lines by address, from DWARF. */
#include "lib/symbols/dwarf_index.h"

#include <dwarf.h>

#include "lib/symbols/dwarf_handle.h"
#include "lib/symbols/dwarf_names.h"
#include "lib/symbols/dwarf_walk.h"
#include "lib/symbols/range_table.h"

struct inlined_call {
    Dwarf_Die die;
    uint32_t caller;   /* a number in the same function */
    struct slice name; /* once it has been needed */
};

struct function {
    Dwarf_Die die;
    bool is_read;
    ARRAY(struct inlined_call) calls; /* numbered from 1, as 0 stands for the function */
    range_table call_ranges;
};

enum unit_reading {
    UNIT_UNREAD,
    UNIT_SKIMMED, /* only namespaces were entered, which finds nearly all functions */
    UNIT_READ     /* classes and other functions too */
};

struct unit {
    Dwarf_Die die;
    enum unit_reading reading;
    ARRAY(struct function) functions;
    range_table function_ranges;
};

struct dwarf_index {
    const struct symbol_options *options;
    struct dwarf_handle handle, shared;
    uint64_t lowest_code;
    ARRAY(struct unit) units;
    range_table unit_ranges;
    struct dwarf_names names;
};

/* Returns whether `die` has any code. Linkers leave the entries of code that they discard, with
 * addresses that count from zero. */
static bool add_ranges(const struct dwarf_index *index, Dwarf_Die *die, range_table *table,
                       uint64_t value)
{
    size_t before = table->count;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;)
        if (start >= index->lowest_code)
            range_table_add(table, start, end, value);
    return table->count > before;
}

/* Several units describe an inline function that each had a copy of. The linker kept the first. */
static const struct range *find_first(const range_table *table, uint64_t address)
{
    const struct range *first = nullptr;
    for (const struct range *range = range_table_find(table, address); range;
         range = range_table_twin(table, range, address))
        first = range;
    return first;
}

static void read_function(const struct dwarf_index *index, struct function *function)
{
    ARRAY(uint32_t) callers = {0}; /* for the children of the latest entry at each depth */
    ARRAY_PUSH(&callers, 0);
    bool descend = true;
    for (struct dwarf_walk walk = dwarf_walk_from(function->die);
         dwarf_walk_next(&walk, descend);) {
        int tag = dwarf_tag(&walk.die);
        uint32_t caller = callers.items[walk.depth - 1];
        if (tag == DW_TAG_inlined_subroutine) {
            ARRAY_PUSH(&function->calls, (struct inlined_call){walk.die, caller});
            caller = (uint32_t)function->calls.count;
            add_ranges(index, &walk.die, &function->call_ranges, caller);
        }
        descend = tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block ||
                  tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
        callers.count = walk.depth;
        ARRAY_PUSH(&callers, caller);
    }
    ARRAY_FREE(&callers);
    range_table_sort(&function->call_ranges);
    function->is_read = true;
}

static void forget_functions(struct unit *unit)
{
    for (size_t i = 0; i < unit->functions.count; i++) {
        ARRAY_FREE(&unit->functions.items[i].calls);
        ARRAY_FREE(&unit->functions.items[i].call_ranges);
    }
    ARRAY_FREE(&unit->functions);
    ARRAY_FREE(&unit->function_ranges);
}

/* With split DWARF the entries are in a .dwo file, which libdw finds and checks. */
static Dwarf_Die root_of(const struct unit *unit)
{
    uint8_t type;
    Dwarf_Die split;
    bool is_split = dwarf_cu_info(unit->die.cu, nullptr, &type, nullptr, &split, nullptr, nullptr,
                                  nullptr) == 0 &&
                    type == DW_UT_skeleton && split.addr;
    return is_split ? split : unit->die;
}

static void read_more_of_unit(const struct dwarf_index *index, struct unit *unit)
{
    forget_functions(unit);
    unit->reading++;
    bool descend = true;
    for (struct dwarf_walk walk = dwarf_walk_from(root_of(unit));
         dwarf_walk_next(&walk, descend);) {
        int tag = dwarf_tag(&walk.die);
        if (tag == DW_TAG_subprogram &&
            (dwarf_hasattr(&walk.die, DW_AT_low_pc) || dwarf_hasattr(&walk.die, DW_AT_ranges)) &&
            add_ranges(index, &walk.die, &unit->function_ranges, unit->functions.count))
            ARRAY_PUSH(&unit->functions, (struct function){.die = walk.die});
        descend = unit->reading == UNIT_READ || tag == DW_TAG_namespace || tag == DW_TAG_module;
    }
    range_table_sort(&unit->function_ranges);
}

static struct function *find_function(const struct dwarf_index *index, struct unit *unit,
                                      uint64_t address)
{
    const struct range *range;
    while (!(range = find_first(&unit->function_ranges, address)) && unit->reading != UNIT_READ)
        read_more_of_unit(index, unit);
    return range ? &unit->functions.items[range->value] : nullptr;
}

static uint64_t lowest_code_in(const struct elf_file *file)
{
    uint64_t lowest = UINT64_MAX;
    for (size_t i = 0; i < file->sections.count; i++)
        if (file->sections.items[i].header.sh_flags & SHF_EXECINSTR)
            lowest = MIN(lowest, file->sections.items[i].header.sh_addr);
    return lowest;
}

struct dwarf_index *dwarf_index_new(const struct elf_file *file, const struct elf_file *shared,
                                    const struct symbol_options *options)
{
    struct dwarf_index *index = memory_zeroed(1, sizeof *index);
    index->options = options;
    index->lowest_code = lowest_code_in(file);
    unsigned jobs = DWARF_FOR_NAMES | (options->lines ? DWARF_FOR_LINES : 0);
    if (!dwarf_handle_open(&index->handle, file, jobs) ||
        (shared && !dwarf_handle_open(&index->shared, shared, jobs))) {
        dwarf_index_free(index);
        return nullptr;
    }
    if (shared)
        dwarf_setalt(index->handle.dwarf, index->shared.dwarf);

    /* .debug_aranges would be quicker, but clang leaves it out and it may cover only some units. */
    Dwarf_Die die;
    for (Dwarf_CU *at = nullptr;
         !dwarf_get_units(index->handle.dwarf, at, &at, nullptr, nullptr, &die, nullptr);)
        if (die.addr && add_ranges(index, &die, &index->unit_ranges, index->units.count))
            ARRAY_PUSH(&index->units, (struct unit){.die = die});
    range_table_sort(&index->unit_ranges);
    return index;
}

static struct source_frame place(const char *file, uint64_t line)
{
    return file ? (struct source_frame){.file = slice_of(file), .line = (uint32_t)line}
                : (struct source_frame){0};
}

static struct source_frame place_of_address(struct unit *unit, uint64_t address)
{
    Dwarf_Line *row = dwarf_getsrc_die(&unit->die, address);
    int line = 0;
    dwarf_lineno(row, &line);
    return place(dwarf_linesrc(row, nullptr, nullptr), (uint64_t)line);
}

static struct source_frame place_of_call(struct unit *unit, Dwarf_Die *call)
{
    Dwarf_Attribute attribute;
    Dwarf_Word file, line = 0;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attribute), &file) != 0 ||
        dwarf_getsrcfiles(&unit->die, &files, nullptr) != 0)
        return place(nullptr, 0);
    dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attribute), &line);
    return place(dwarf_filesrc(files, file, nullptr, nullptr), line);
}

/* Adds the inlined frames, innermost first. `frame` has the place of the address, and is left with
 * the place in the function itself. */
static void add_inlined(struct dwarf_index *index, struct unit *unit, struct function *function,
                        uint64_t address, struct source_frame *frame, source_frames *frames)
{
    if (!function->is_read)
        read_function(index, function);
    const struct range *innermost = range_table_find(&function->call_ranges, address);
    for (uint64_t number = innermost ? innermost->value : 0; number;) {
        struct inlined_call *call = &function->calls.items[number - 1];
        if (!call->name.data && !index->options->no_inline)
            call->name = dwarf_names_find(&index->names, &call->die);
        frame->name = call->name;
        if (frame->name.size)
            ARRAY_PUSH(frames, *frame);
        if (index->options->lines)
            *frame = place_of_call(unit, &call->die);
        number = call->caller;
    }
}

/* For C, the symbol table knows the public name. But identical C++ and Rust functions get merged
 * into one with many symbols, and only DWARF says which of them the inlined calls belong to. */
static bool is_better_named(struct function *function, struct slice symbol)
{
    bool is_mangled =
        slice_starts_with(symbol, SLICE("_Z")) || slice_starts_with(symbol, SLICE("_R"));
    return !symbol.size || (is_mangled && dwarf_linkage_name(&function->die));
}

void dwarf_index_frames_at(struct dwarf_index *index, uint64_t address, struct slice function,
                           source_frames *frames)
{
    struct source_frame frame = {0};
    const struct range *range = find_first(&index->unit_ranges, address);
    if (range) {
        struct unit *unit = &index->units.items[range->value];
        if (index->options->lines)
            frame = place_of_address(unit, address);
        struct function *found = find_function(index, unit, address);
        if (found)
            add_inlined(index, unit, found, address, &frame, frames);
        if (found && is_better_named(found, function))
            function = dwarf_names_find(&index->names, &found->die);
    }
    frame.name = function;
    ARRAY_PUSH(frames, frame);
    source_frames_reverse(frames);
}

void dwarf_index_free(struct dwarf_index *index)
{
    if (!index)
        return;
    for (size_t i = 0; i < index->units.count; i++)
        forget_functions(&index->units.items[i]);
    ARRAY_FREE(&index->units);
    ARRAY_FREE(&index->unit_ranges);
    dwarf_names_deinit(&index->names);
    dwarf_handle_close(&index->handle);
    dwarf_handle_close(&index->shared);
    free(index);
}
