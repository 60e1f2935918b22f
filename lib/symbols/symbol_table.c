/* The functions in ELF symbol tables. A range's value is its source and its index there, so that no
 * name is read until an address asks for it. */
#include "lib/symbols/symbol_table.h"

/* Labels that assemblers leave for their own use, such as Arm's "$x" and "$d". */
static bool is_assembler_label(struct slice name)
{
    return !name.size || name.data[0] == '$' || slice_starts_with(name, SLICE(".L"));
}

static void add_symbol(struct symbol_table *table, struct symbol_source source,
                       const GElf_Sym *symbol, uint64_t value)
{
    unsigned type = GELF_ST_TYPE(symbol->st_info);
    if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) ||
        symbol->st_shndx == SHN_UNDEF || symbol->st_shndx >= source.file->sections.count)
        return;
    const GElf_Shdr *code = &source.file->sections.items[symbol->st_shndx].header;
    if (!(code->sh_flags & SHF_EXECINSTR))
        return;

    uint64_t start = symbol->st_value;
    if (source.file->header.e_machine == EM_ARM)
        start &= ~UINT64_C(1); /* marks Thumb code */
    if (symbol->st_size)
        range_table_add(&table->functions, start, start + symbol->st_size, value);
    else if (start >= code->sh_addr &&
             !is_assembler_label(elf_file_string(source.file, source.section, symbol->st_name)))
        range_table_add(&table->labels, start, code->sh_addr + code->sh_size, value);
}

bool symbol_table_add(struct symbol_table *table, const struct elf_file *file, const char *section)
{
    struct symbol_source source = {file, file ? elf_file_section(file, section) : nullptr};
    if (!source.section)
        return false;
    GElf_Sym symbol;
    for (uint32_t i = 1; i && elf_file_symbol(file, source.section, i, &symbol); i++)
        add_symbol(table, source, &symbol, (uint64_t)table->sources.count << 32 | i);
    ARRAY_PUSH(&table->sources, source);
    return true;
}

void symbol_table_sort(struct symbol_table *table)
{
    range_table_sort(&table->functions);
    range_table_sort(&table->labels);
}

static struct alias alias_of(const struct symbol_table *table, const struct range *range)
{
    struct symbol_source source = table->sources.items[range->value >> 32];
    GElf_Sym symbol = {0};
    elf_file_symbol(source.file, source.section, (uint32_t)range->value, &symbol);
    struct slice versioned = elf_file_string(source.file, source.section, symbol.st_name);
    return (struct alias){.name = slice_split(&versioned, '@'),
                          .is_local = GELF_ST_BIND(symbol.st_info) == STB_LOCAL,
                          .is_weak = GELF_ST_BIND(symbol.st_info) == STB_WEAK};
}

static struct slice best_name(const struct symbol_table *table, const range_table *ranges,
                              const struct range *range, uint64_t address)
{
    struct alias best = {.name = SLICE("")};
    for (; range; range = range_table_twin(ranges, range, address)) {
        struct alias alias = alias_of(table, range);
        if (!best.name.size || (alias.name.size && alias_is_better(&alias, &best)))
            best = alias;
    }
    return best.name;
}

struct slice symbol_table_function(const struct symbol_table *table, uint64_t address)
{
    const range_table *functions = &table->functions;
    return best_name(table, functions, range_table_find(functions, address), address);
}

struct slice symbol_table_label(const struct symbol_table *table, uint64_t address,
                                uint64_t earliest)
{
    const struct range *label = range_table_find(&table->labels, address);
    const struct range *function = range_table_before(&table->functions, address);
    if (!label || label->start < earliest || (function && function->reach > label->start))
        return SLICE("");
    return best_name(table, &table->labels, label, address);
}

void symbol_table_deinit(struct symbol_table *table)
{
    ARRAY_FREE(&table->sources);
    ARRAY_FREE(&table->functions);
    ARRAY_FREE(&table->labels);
}
