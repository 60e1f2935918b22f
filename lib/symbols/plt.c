/* Where the stubs of a procedure linkage table lead. */
#include "lib/symbols/plt.h"

static const struct plt_cpu {
    unsigned machine;
    unsigned jump_slot, global_data, indirect; /* types of relocation */
    const struct range *(*slot)(const range_table *, const struct elf_section *, uint64_t);
} cpus[] = {
    {EM_X86_64, R_X86_64_JUMP_SLOT, R_X86_64_GLOB_DAT, R_X86_64_IRELATIVE, plt_slot_x86_64},
    {EM_AARCH64, R_AARCH64_JUMP_SLOT, R_AARCH64_GLOB_DAT, R_AARCH64_IRELATIVE, plt_slot_aarch64},
};

static struct slice symbol_name(const struct elf_file *file, size_t table, uint64_t index)
{
    GElf_Sym symbol;
    if (table >= file->sections.count ||
        !elf_file_symbol(file, &file->sections.items[table], index, &symbol))
        return SLICE("");
    return elf_file_string(file, &file->sections.items[table], symbol.st_name);
}

static void read_relocations(struct plt *plt, const struct plt_cpu *cpu,
                             const struct elf_file *file, const struct elf_section *section)
{
    Elf64_Rela entry;
    for (size_t at = 0; at + sizeof entry <= section->bytes.size; at += sizeof entry) {
        memcpy(&entry, section->bytes.data + at, sizeof entry);
        unsigned type = ELF64_R_TYPE(entry.r_info);
        struct plt_target target = {0};
        if (type == cpu->indirect)
            target.resolver = (uint64_t)entry.r_addend;
        else if (type == cpu->jump_slot || type == cpu->global_data)
            target.name = symbol_name(file, section->header.sh_link, ELF64_R_SYM(entry.r_info));
        else
            continue;
        range_table_add(&plt->slots, entry.r_offset, entry.r_offset + 1, plt->targets.count);
        ARRAY_PUSH(&plt->targets, target);
    }
}

static void read_slots(struct plt *plt, const struct plt_cpu *cpu, const struct elf_file *file)
{
    for (size_t i = 0; i < file->sections.count; i++) {
        const struct elf_section *section = &file->sections.items[i];
        if (section->header.sh_type == SHT_RELA && (section->header.sh_flags & SHF_ALLOC))
            read_relocations(plt, cpu, file, section);
    }
    range_table_sort(&plt->slots);
    plt->is_read = true;
}

const struct plt_target *plt_find(struct plt *plt, const struct elf_file *file, uint64_t address)
{
    const struct elf_section *stubs = elf_file_code_section(file, address);
    if (!stubs || (strncmp(stubs->name, ".plt", 4) != 0 && strcmp(stubs->name, ".iplt") != 0))
        return nullptr;
    for (const struct plt_cpu *cpu = cpus; cpu < cpus + COUNT_OF(cpus); cpu++) {
        if (cpu->machine != file->header.e_machine || elf_file_word_size(file) != 8)
            continue;
        if (!plt->is_read)
            read_slots(plt, cpu, file);
        const struct range *slot = cpu->slot(&plt->slots, stubs, address - stubs->header.sh_addr);
        return slot ? &plt->targets.items[slot->value] : nullptr;
    }
    return nullptr;
}

void plt_deinit(struct plt *plt)
{
    ARRAY_FREE(&plt->slots);
    ARRAY_FREE(&plt->targets);
}
