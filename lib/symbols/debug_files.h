/* The files that hold what was stripped from a binary. */
#pragma once

#include <stdatomic.h>

#include "lib/symbols/search.h"

/* Either may be nullptr. */
struct debug_files {
    struct elf_file *separate;
    struct elf_file *shared; /* by dwz */
};

/* Looks on this machine. */
struct debug_files debug_files_find(const struct origin *origin, const struct elf_file *binary);

/* Whichever of the separate file and the binary has the DWARF, or nullptr. */
const struct elf_file *debug_files_dwarf(const struct debug_files *files,
                                         const struct elf_file *binary);

/* Whether there is DWARF, along with any shared file that it cannot be read without. */
bool debug_files_are_whole(const struct debug_files *files, const struct elf_file *binary);

/* Whether a server might have something that is missing and would be used. */
bool debug_files_are_lacking(const struct debug_files *files, const struct elf_file *binary,
                             const struct symbol_options *options);

/* Fetches what is missing. False if it is clear that nothing came. */
bool debug_files_download(struct debug_files *files, const struct elf_file *binary,
                          atomic_bool *cancelled);

void debug_files_close(struct debug_files *files);
