/* The functions in one or more ELF symbol tables. All zeroes is an empty table. */
#pragma once

#include "lib/symbols/alias.h"
#include "lib/symbols/elf_file.h"
#include "lib/symbols/range_table.h"

struct symbol_table {
    ARRAY(struct symbol_source) sources;
    range_table functions;
    range_table labels; /* symbols without a size, which reach to the end of their section */
};

struct symbol_source {
    const struct elf_file *file;
    const struct elf_section *section;
};

/* Adds the section of that name, and returns whether `file` has it. `file` may be nullptr, and must
 * otherwise outlive the table. */
bool symbol_table_add(struct symbol_table *table, const struct elf_file *file, const char *section);

/* Call it once everything is added. */
void symbol_table_sort(struct symbol_table *table);

/* The best name of the function that holds `address`, without any version; or an empty one. */
struct slice symbol_table_function(const struct symbol_table *table, uint64_t address);

/* The same for code without a size, as hand-written assembly often is: the nearest label at or
 * before `address`, unless it is before `earliest` or some function lies between. */
struct slice symbol_table_label(const struct symbol_table *table, uint64_t address,
                                uint64_t earliest);

void symbol_table_deinit(struct symbol_table *table);
