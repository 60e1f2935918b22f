/* The extent of each function according to .eh_frame, which stripping leaves in place. */
#pragma once

#include "lib/symbols/elf_file.h"
#include "lib/symbols/range_table.h"

/* Fills and sorts the empty `functions`. */
void fde_table_read(const struct elf_file *file, range_table *functions);
