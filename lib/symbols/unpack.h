/* Compressed ELF sections. libdw would unpack every one of them, needed or not, with zlib, and
 * older versions know no zstd. */
#pragma once

#include "lib/symbols/elf_file.h"

enum packing {
    PACKING_NONE,
    PACKING_ZLIB,
    PACKING_ZSTD,
    PACKING_UNKNOWN
};

struct packed_section {
    enum packing packing;
    struct slice bytes;
    uint64_t size; /* once unpacked */
};

/* A size that no real data would unpack to makes the packing unknown. */
struct packed_section section_packing(const struct elf_file *file,
                                      const struct elf_section *section);

/* Fills `section->size` bytes, or returns false. */
bool section_unpack(const struct packed_section *section, char *into);

/* The small ELF file of symbols in .gnu_debugdata ("MiniDebugInfo"), or nullptr. */
struct elf_file *unpack_mini_debug_info(const struct elf_file *file);
