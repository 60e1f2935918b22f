/* A libdw handle on the DWARF in one file, which unpacks only the sections that its job needs. One
 * thread at a time may use it. */
#pragma once

#include <elfutils/libdw.h>

#include "lib/symbols/elf_file.h"

enum dwarf_job {
    DWARF_FOR_UNWINDING = 1,
    DWARF_FOR_NAMES = 2,
    DWARF_FOR_LINES = 4
};

/* All zeroes is a closed handle. */
struct dwarf_handle {
    Dwarf *dwarf;
    Elf *elf;
    char *image; /* an ELF file of the unpacked sections, if any were compressed */
    size_t image_size;
};

/* `jobs` is a set of dwarf_job. `file` must outlive the handle, which must be closed even if this
 * returns false. */
bool dwarf_handle_open(struct dwarf_handle *handle, const struct elf_file *file, unsigned jobs);

void dwarf_handle_close(struct dwarf_handle *handle);
