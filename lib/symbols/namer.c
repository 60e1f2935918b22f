/* Everything that can name the addresses of one binary. */
#include "lib/symbols/namer.h"

#include <inttypes.h>

#include "lib/base/cursor.h"
#include "lib/symbols/dwarf_index.h"
#include "lib/symbols/fde_table.h"
#include "lib/symbols/plt.h"
#include "lib/symbols/symbol_table.h"
#include "lib/symbols/unpack.h"

struct namer {
    const struct origin *origin;
    const struct elf_file *binary;
    struct debug_files files;
    struct elf_file *mini_debug_info;
    struct go_table go;
    struct symbol_table symbols;
    bool dwarf_is_tried, extents_are_read;
    struct dwarf_index *dwarf;
    struct plt plt;
    range_table extents;
    struct buffer made_name;
};

static void read_symbols(struct namer *namer)
{
    struct symbol_table *table = &namer->symbols;
    if (!symbol_table_add(table, namer->binary, ".symtab") &&
        !symbol_table_add(table, namer->files.separate, ".symtab")) {
        namer->mini_debug_info = unpack_mini_debug_info(namer->binary);
        symbol_table_add(table, namer->mini_debug_info, ".symtab");
    }
    symbol_table_add(table, namer->binary, ".dynsym");
    symbol_table_sort(table);
}

static struct dwarf_index *dwarf_of(struct namer *namer)
{
    const struct symbol_options *options = namer->origin->options;
    if (!namer->dwarf_is_tried && (!options->no_inline || options->lines) &&
        debug_files_are_whole(&namer->files, namer->binary))
        namer->dwarf = dwarf_index_new(debug_files_dwarf(&namer->files, namer->binary),
                                       namer->files.shared, options);
    namer->dwarf_is_tried = true;
    return namer->dwarf;
}

struct namer *namer_new(const struct origin *origin, const struct elf_file *binary,
                        struct debug_files files)
{
    struct namer *namer = memory_new(1, sizeof *namer);
    *namer = (struct namer){origin, binary, files, .go = go_table_find(binary)};
    read_symbols(namer);
    if (!namer->go.layout) /* Go needs DWARF only for C code, of which it seldom has any */
        dwarf_of(namer);
    return namer;
}

static struct slice stub_name(struct namer *namer, uint64_t address)
{
    const struct plt_target *target = plt_find(&namer->plt, namer->binary, address);
    struct slice name = !target ? SLICE("")
                        : target->name.size
                            ? target->name
                            : symbol_table_function(&namer->symbols, target->resolver);
    if (!name.size)
        return name;
    buffer_add(&namer->made_name, name);
    buffer_add_string(&namer->made_name, "@plt");
    return buffer_slice(&namer->made_name);
}

/* What a library calls itself, which is the same for all its links and minor versions. */
static struct slice short_name(const struct namer *namer)
{
    const struct elf_section *dynamic = elf_file_section(namer->binary, ".dynamic");
    size_t word = elf_file_word_size(namer->binary);
    for (struct cursor entries = cursor_over(dynamic ? dynamic->bytes : SLICE(""));
         entries.rest.size;) {
        uint64_t tag = cursor_number(&entries, word), value = cursor_number(&entries, word);
        if (tag == DT_SONAME)
            return slice_base_name(elf_file_string(namer->binary, dynamic, value));
    }
    return slice_base_name(slice_of(namer->origin->path));
}

/* For code that neither a sized symbol nor DWARF knows. */
static struct slice name_by_extent(struct namer *namer, uint64_t address)
{
    if (!namer->extents_are_read)
        fde_table_read(namer->binary, &namer->extents);
    namer->extents_are_read = true;
    const struct range *before = range_table_before(&namer->extents, address);
    const struct range *extent = range_table_find(&namer->extents, address);

    /* In a stripped file, a label is no evidence about the code that follows it. */
    bool is_stripped = !namer->files.separate && !elf_file_section(namer->binary, ".symtab");
    uint64_t earliest = extent ? extent->start : is_stripped ? address : before ? before->reach : 0;
    struct slice label = symbol_table_label(&namer->symbols, address, earliest);
    if (label.size || !extent)
        return label;
    buffer_add(&namer->made_name, short_name(namer));
    buffer_format(&namer->made_name, "+0x%" PRIx64, extent->start);
    return buffer_slice(&namer->made_name);
}

void namer_frames_at(struct namer *namer, uint64_t address, source_frames *frames)
{
    if (go_table_frames_at(&namer->go, address, namer->origin->options, frames))
        return;
    namer->made_name.size = 0;
    struct slice name = stub_name(namer, address);
    if (!name.size)
        name = symbol_table_function(&namer->symbols, address);
    if (dwarf_of(namer))
        dwarf_index_frames_at(namer->dwarf, address, name, frames);
    else
        ARRAY_PUSH(frames, (struct source_frame){name});

    if (!frames->items[0].name.size)
        frames->items[0].name = name_by_extent(namer, address);
    if (!frames->items[0].name.size && frames->count == 1)
        frames->count = 0;
}

bool namer_is_intact(const struct namer *namer)
{
    return elf_file_is_intact(namer->files.separate) && elf_file_is_intact(namer->files.shared);
}

void namer_free(struct namer *namer)
{
    if (!namer)
        return;
    dwarf_index_free(namer->dwarf);
    symbol_table_deinit(&namer->symbols);
    plt_deinit(&namer->plt);
    ARRAY_FREE(&namer->extents);
    buffer_deinit(&namer->made_name);
    elf_file_close(namer->mini_debug_info);
    debug_files_close(&namer->files);
    free(namer);
}
