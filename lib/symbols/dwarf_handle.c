/* A libdw handle on the DWARF in one file. */
#include "lib/symbols/dwarf_handle.h"

#include <sys/mman.h>
#include <unistd.h>

#include "lib/symbols/files.h"
#include "lib/symbols/unpack.h"

static const struct {
    char name[24];
    enum dwarf_job job;
} known_sections[] = {
    {".shstrtab", 0}, /* this table serves as the image's section names */
    {".debug_frame", DWARF_FOR_UNWINDING},
    {".debug_info", DWARF_FOR_NAMES},
    {".debug_abbrev", DWARF_FOR_NAMES},
    {".debug_addr", DWARF_FOR_NAMES},
    {".debug_ranges", DWARF_FOR_NAMES},
    {".debug_rnglists", DWARF_FOR_NAMES},
    {".debug_str", DWARF_FOR_NAMES},
    {".debug_str_offsets", DWARF_FOR_NAMES},
    {".debug_line_str", DWARF_FOR_NAMES},
    {".debug_line", DWARF_FOR_LINES},
};

enum {
    KNOWN_SECTIONS = COUNT_OF(known_sections)
};

/* The start of an image. The sections' contents follow. */
struct image_head {
    Elf64_Ehdr header;
    Elf64_Shdr sections[1 + KNOWN_SECTIONS];
    char names[sizeof known_sections];
};

static bool has_packed_sections(const struct elf_file *file)
{
    for (size_t i = 0; i < file->sections.count; i++)
        if (section_packing(file, &file->sections.items[i]).packing != PACKING_NONE)
            return true;
    return false;
}

static void start_image(struct image_head *head, const struct elf_file *file)
{
    head->header = (Elf64_Ehdr){.e_type = file->header.e_type,
                                .e_machine = file->header.e_machine,
                                .e_version = EV_CURRENT,
                                .e_ehsize = sizeof head->header,
                                .e_shoff = offsetof(struct image_head, sections),
                                .e_shentsize = sizeof *head->sections,
                                .e_shnum = 2,
                                .e_shstrndx = 1};
    memcpy(head->header.e_ident, file->header.e_ident, EI_NIDENT);
    head->header.e_ident[EI_CLASS] = ELFCLASS64;
    memcpy(head->names, known_sections, sizeof head->names);
    head->sections[1] = (Elf64_Shdr){.sh_type = SHT_STRTAB,
                                     .sh_offset = offsetof(struct image_head, names),
                                     .sh_size = sizeof head->names};
}

static Elf *open_unpacked(struct dwarf_handle *handle, const struct elf_file *file, unsigned jobs)
{
    struct packed_section packed[KNOWN_SECTIONS] = {0};
    size_t size = sizeof(struct image_head);
    for (size_t i = 0; i < KNOWN_SECTIONS; i++) {
        const struct elf_section *section = elf_file_section(file, known_sections[i].name);
        if (section && (known_sections[i].job & jobs))
            packed[i] = section_packing(file, section);
        size += packed[i].size;
    }
    /* One byte more ends any string that a damaged last section leaves open. */
    char *image = mmap(nullptr, ++size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (image == MAP_FAILED)
        return nullptr;
    madvise(image, size, MADV_HUGEPAGE); /* page faults would cost a third as much as unpacking */
    handle->image = image;
    handle->image_size = size;

    struct image_head *head = (struct image_head *)image;
    start_image(head, file);
    for (size_t i = 0, offset = sizeof *head; i < KNOWN_SECTIONS; offset += packed[i++].size) {
        if (!packed[i].size)
            continue;
        if (!section_unpack(&packed[i], image + offset))
            return nullptr;
        head->sections[head->header.e_shnum++] =
            (Elf64_Shdr){.sh_name = (Elf64_Word)(i * sizeof *known_sections),
                         .sh_type = SHT_PROGBITS,
                         .sh_offset = offset,
                         .sh_size = packed[i].size};
    }
    return elf_memory(image, size);
}

/* libdw looks for split DWARF beside the file, whose place it can learn only from a descriptor. */
static bool open_by_path(struct dwarf_handle *handle, const struct elf_file *file)
{
    struct stat status;
    int fd = file->path ? file_open_regular(file->path, 0, &status) : -1;
    if (fd < 0)
        return false;
    if (file_is_unchanged(&status, &file->status)) {
        handle->elf = elf_begin(fd, ELF_C_READ_MMAP, nullptr);
        handle->dwarf = handle->elf ? dwarf_begin_elf(handle->elf, DWARF_C_READ, nullptr) : nullptr;
        elf_cntl(handle->elf, ELF_C_FDDONE);
    }
    close(fd);
    return handle->elf;
}

bool dwarf_handle_open(struct dwarf_handle *handle, const struct elf_file *file, unsigned jobs)
{
    *handle = (struct dwarf_handle){0};
    bool is_packed = has_packed_sections(file);
    if (is_packed || !open_by_path(handle, file)) {
        handle->elf = is_packed ? open_unpacked(handle, file, jobs) : elf_file_handle(file);
        handle->dwarf = handle->elf ? dwarf_begin_elf(handle->elf, DWARF_C_READ, nullptr) : nullptr;
    }
    return handle->dwarf;
}

void dwarf_handle_close(struct dwarf_handle *handle)
{
    dwarf_end(handle->dwarf);
    elf_end(handle->elf);
    if (handle->image)
        munmap(handle->image, handle->image_size);
    *handle = (struct dwarf_handle){0};
}
