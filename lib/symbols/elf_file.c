/* An ELF file in memory, with its headers read. */
#include "lib/symbols/elf_file.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/base/cursor.h"
#include "lib/symbols/bus_guard.h"
#include "lib/symbols/files.h"

enum {
    HEAD_SIZE = 4096, /* linkers put the headers and the build id in the first page */
    TAIL_SIZE = 64    /* the last section header */
};

static void start_libelf(void)
{
    elf_version(EV_CURRENT);
}

Elf *elf_file_handle(const struct elf_file *file)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_libelf);
    return elf_memory((char *)file->bytes.data, file->bytes.size);
}

/* All of the part or, if the file ends too soon, none of it. */
static struct slice part_of(const struct elf_file *file, uint64_t offset, uint64_t size)
{
    struct cursor cursor = cursor_over(slice_skip(file->bytes, offset));
    return cursor_bytes(&cursor, size);
}

struct slice string_at(struct slice table, uint64_t offset)
{
    struct cursor cursor = cursor_over(slice_skip(table, offset));
    return cursor_string(&cursor);
}

static void read_segments(struct elf_file *file, Elf *elf)
{
    size_t count = 0;
    elf_getphdrnum(elf, &count);
    GElf_Phdr segment;
    for (size_t i = 0; i < count && gelf_getphdr(elf, (int)i, &segment); i++) {
        ARRAY_PUSH(&file->segments, segment);
        if (segment.p_type == PT_NOTE && !file->build_id.size)
            file->build_id = build_id_in_notes(part_of(file, segment.p_offset, segment.p_filesz));
    }
}

static void read_sections(struct elf_file *file, Elf *elf)
{
    GElf_Shdr header;
    for (size_t i = 0; gelf_getshdr(elf_getscn(elf, i), &header); i++) {
        uint64_t size = header.sh_type == SHT_NOBITS ? 0 : header.sh_size;
        struct slice bytes = part_of(file, header.sh_offset, size);
        ARRAY_PUSH(&file->sections, (struct elf_section){"", header, bytes});
        if (header.sh_type == SHT_NOTE && !file->build_id.size)
            file->build_id = build_id_in_notes(bytes);
    }

    size_t names_index;
    if (elf_getshdrstrndx(elf, &names_index) != 0 || names_index >= file->sections.count)
        return;
    struct slice names = arena_copy(&file->arena, file->sections.items[names_index].bytes);
    for (size_t i = 0; i < file->sections.count; i++) {
        struct elf_section *section = &file->sections.items[i];
        section->name = slice_skip(names, section->header.sh_name).data;
    }
}

static struct slice tail_of(struct slice bytes)
{
    return slice_skip(bytes, bytes.size - MIN(bytes.size, TAIL_SIZE));
}

/* Returns `file`, or closes it and returns nullptr. */
static struct elf_file *read_headers(struct elf_file *file)
{
    struct bus_guard guard;
    bus_guard_enter(&guard);
    file->head = arena_copy(&file->arena, slice_take(file->bytes, HEAD_SIZE));
    file->tail = arena_copy(&file->arena, tail_of(file->bytes));
    Elf *elf = slice_starts_with(file->head, SLICE(ELFMAG)) ? elf_file_handle(file) : nullptr;
    bool sound = gelf_getehdr(elf, &file->header) && file->header.e_ident[EI_DATA] == ELFDATA2LSB;
    if (sound) {
        read_segments(file, elf);
        read_sections(file, elf);
    }
    elf_end(elf);
    if (bus_guard_leave(&guard) && sound)
        return file;
    elf_file_close(file);
    errno = ENOEXEC;
    return nullptr;
}

struct elf_file *elf_file_open(const char *path)
{
    struct stat status;
    int fd = file_open_regular(path, 0, &status);
    if (fd < 0)
        return nullptr;
    void *bytes = mmap(nullptr, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    int failure = status.st_size ? errno : ENOEXEC;
    close(fd);
    if (bytes == MAP_FAILED) {
        errno = failure;
        return nullptr;
    }
    struct elf_file *file = memory_zeroed(1, sizeof *file);
    file->bytes = (struct slice){bytes, (size_t)status.st_size};
    file->path = arena_copy(&file->arena, slice_of(path)).data;
    file->status = status;
    return read_headers(file);
}

struct elf_file *elf_file_copy(struct slice image)
{
    struct elf_file *file = memory_zeroed(1, sizeof *file);
    file->bytes = arena_copy(&file->arena, image);
    return read_headers(file);
}

void elf_file_close(struct elf_file *file)
{
    if (!file)
        return;
    if (file->path)
        munmap((void *)file->bytes.data, file->bytes.size);
    ARRAY_FREE(&file->segments);
    ARRAY_FREE(&file->sections);
    arena_deinit(&file->arena);
    free(file);
}

bool elf_file_is_intact(const struct elf_file *file)
{
    if (!file || !file->path)
        return true;
    if (!slice_starts_with(file->bytes, file->head) || !slice_ends_with(file->bytes, file->tail))
        return false;
    /* With no build id, two builds can look alike at both ends. */
    struct stat now;
    return file->build_id.size || stat(file->path, &now) != 0 ||
           !file_is_same(&now, &file->status) || file_is_unchanged(&now, &file->status);
}

const struct elf_section *elf_file_section(const struct elf_file *file, const char *name)
{
    for (size_t i = 0; i < file->sections.count; i++) {
        const struct elf_section *section = &file->sections.items[i];
        bool is_packed_form =
            strncmp(section->name, ".zdebug", 7) == 0 && strcmp(section->name + 2, name + 1) == 0;
        if (section->bytes.size && (is_packed_form || strcmp(section->name, name) == 0))
            return section;
    }
    return nullptr;
}

struct slice elf_file_bytes(const struct elf_file *file, const char *name)
{
    const struct elf_section *section = elf_file_section(file, name);
    return section ? section->bytes : SLICE("");
}

const struct elf_section *elf_file_code_section(const struct elf_file *file, uint64_t address)
{
    for (size_t i = 0; i < file->sections.count; i++) {
        const GElf_Shdr *header = &file->sections.items[i].header;
        if ((header->sh_flags & SHF_EXECINSTR) && address - header->sh_addr < header->sh_size)
            return &file->sections.items[i];
    }
    return nullptr;
}

struct slice elf_file_bytes_at(const struct elf_file *file, uint64_t address)
{
    for (size_t i = 0; i < file->segments.count; i++) {
        const GElf_Phdr *segment = &file->segments.items[i];
        uint64_t into = address - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && into < segment->p_filesz)
            return slice_skip(part_of(file, segment->p_offset, segment->p_filesz), into);
    }
    return SLICE("");
}

struct slice elf_file_string(const struct elf_file *file, const struct elf_section *section,
                             uint64_t offset)
{
    size_t link = section->header.sh_link;
    return link < file->sections.count ? string_at(file->sections.items[link].bytes, offset)
                                       : SLICE("");
}

bool elf_file_symbol(const struct elf_file *file, const struct elf_section *table, uint64_t index,
                     GElf_Sym *symbol)
{
    Elf32_Sym narrow;
    bool is_wide = elf_file_word_size(file) == 8;
    if (index >= (is_wide ? table->bytes.size / sizeof *symbol : table->bytes.size / sizeof narrow))
        return false;
    if (is_wide) {
        memcpy(symbol, table->bytes.data + index * sizeof *symbol, sizeof *symbol);
        return true;
    }
    memcpy(&narrow, table->bytes.data + index * sizeof narrow, sizeof narrow);
    *symbol = (GElf_Sym){narrow.st_name,  narrow.st_info,  narrow.st_other,
                         narrow.st_shndx, narrow.st_value, narrow.st_size};
    return true;
}
