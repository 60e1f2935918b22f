/* An ELF file in memory, with its headers read. It never changes once open, so threads may share
 * it. A mapped file holds no descriptor, and survives being deleted or replaced; but it can be
 * overwritten in place. So read its bytes only inside a bus_guard, and believe them only if
 * elf_file_is_intact() afterwards. */
#pragma once

#include <gelf.h>
#include <sys/stat.h>

#include "lib/base/arena.h"
#include "lib/base/memory.h"
#include "lib/symbols/build_id.h"

struct elf_section {
    const char *name;
    GElf_Shdr header;
    struct slice bytes; /* empty if the file does not hold them */
};

struct elf_file {
    struct slice bytes;
    GElf_Ehdr header;
    ARRAY(GElf_Phdr) segments;
    ARRAY(struct elf_section) sections;
    struct build_id build_id;
    const char *path;        /* nullptr for an image that came from memory */
    struct stat status;      /* when it was opened */
    struct slice head, tail; /* copies, by which to notice a change */
    struct arena arena;
};

/* nullptr with errno set on failure; ENOEXEC for anything but a sound little-endian ELF file. */
struct elf_file *elf_file_open(const char *path);

/* The same for a copy of `image`. */
struct elf_file *elf_file_copy(struct slice image);

/* nullptr is allowed. */
void elf_file_close(struct elf_file *file);

/* Whether it still holds what it did when it was opened. Cheap enough for every look-up. nullptr is
 * intact. */
bool elf_file_is_intact(const struct elf_file *file);

/* A handle of the caller's own, as libelf's are not thread-safe. End it with elf_end(). */
Elf *elf_file_handle(const struct elf_file *file);

/* The section of that name, if the file holds its bytes. ".debug_x" also finds ".zdebug_x". */
const struct elf_section *elf_file_section(const struct elf_file *file, const char *name);

/* The bytes of that section, or none. */
struct slice elf_file_bytes(const struct elf_file *file, const char *name);

/* The section of code that holds `address`, or nullptr. */
const struct elf_section *elf_file_code_section(const struct elf_file *file, uint64_t address);

/* The bytes from `address` to the end of the segment that holds it, or none. */
struct slice elf_file_bytes_at(const struct elf_file *file, uint64_t address);

/* The string that starts at `offset`; empty if it does not end within `table`. */
struct slice string_at(struct slice table, uint64_t offset);

/* The same in the string table that `section` links to. */
struct slice elf_file_string(const struct elf_file *file, const struct elf_section *section,
                             uint64_t offset);

/* Reads entry `index` of a symbol table, or returns false past its end. */
bool elf_file_symbol(const struct elf_file *file, const struct elf_section *table, uint64_t index,
                     GElf_Sym *symbol);

static inline size_t elf_file_word_size(const struct elf_file *file)
{
    return file->header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
}
