/* The extent of each function according to .eh_frame. libdw splits the section into entries, but
 * leaves the addresses in them encoded. */
#include "lib/symbols/fde_table.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "lib/base/cursor.h"

enum {
    FORMAT_BITS = 0x0f,
    BASE_BITS = 0x70
};

/* Compilers use only the formats of fixed size. Any other counts as an overrun. */
static uint64_t read_encoded(struct cursor *cursor, unsigned encoding, const struct elf_file *file)
{
    switch (encoding & FORMAT_BITS) {
    case DW_EH_PE_absptr:
        return cursor_number(cursor, elf_file_word_size(file));
    case DW_EH_PE_udata4:
        return cursor_u32(cursor);
    case DW_EH_PE_sdata4:
        return (uint64_t)(int32_t)cursor_u32(cursor);
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
        return cursor_u64(cursor);
    default:
        cursor->overrun = true;
        return 0;
    }
}

/* Each letter of a common entry's augmentation string announces a field of its data. */
static unsigned address_encoding(const Dwarf_CIE *common, const struct elf_file *file)
{
    struct cursor data = cursor_over(
        (struct slice){(const char *)common->augmentation_data, common->augmentation_data_size});
    for (const char *letter = common->augmentation; *letter && data.rest.size; letter++) {
        if (*letter == 'R')
            return cursor_u8(&data);
        if (*letter == 'L')
            cursor_u8(&data);
        if (*letter == 'P')
            read_encoded(&data, cursor_u8(&data), file);
    }
    return data.overrun ? DW_EH_PE_omit : DW_EH_PE_absptr;
}

static void add_function(range_table *functions, const Dwarf_FDE *entry, unsigned encoding,
                         const struct elf_file *file, const struct elf_section *section)
{
    const char *field = (const char *)entry->start;
    struct cursor cursor = cursor_over(slice_between(field, (const char *)entry->end));
    uint64_t start = read_encoded(&cursor, encoding, file);
    uint64_t size = read_encoded(&cursor, encoding, file);
    if ((encoding & BASE_BITS) == DW_EH_PE_pcrel)
        start += section->header.sh_addr + (uint64_t)(field - section->bytes.data);
    else if (encoding & BASE_BITS)
        return;
    if (!cursor.overrun)
        range_table_add(functions, start, start + size, 0);
}

void fde_table_read(const struct elf_file *file, range_table *functions)
{
    const struct elf_section *section = elf_file_section(file, ".eh_frame");
    if (!section)
        return;
    const unsigned char *ident = file->header.e_ident;
    Elf_Data data = {.d_buf = (void *)section->bytes.data, .d_size = section->bytes.size};
    Dwarf_CFI_Entry entry, common;
    Dwarf_Off common_offset = UINT64_MAX, next, unused;
    unsigned encoding = DW_EH_PE_omit;
    for (Dwarf_Off at = 0; !dwarf_next_cfi(ident, &data, true, at, &next, &entry); at = next) {
        if (dwarf_cfi_cie_p(&entry) || entry.fde.CIE_pointer >= data.d_size)
            continue;
        if (entry.fde.CIE_pointer != common_offset) {
            common_offset = entry.fde.CIE_pointer;
            bool found = !dwarf_next_cfi(ident, &data, true, common_offset, &unused, &common) &&
                         dwarf_cfi_cie_p(&common);
            encoding = found ? address_encoding(&common.cie, file) : DW_EH_PE_omit;
        }
        add_function(functions, &entry.fde, encoding, file, section);
    }
    range_table_sort(functions);
}
