/* The files that hold what was stripped from a binary. */
#include "lib/symbols/debug_files.h"

#include "lib/symbols/debuginfod.h"

const struct elf_file *debug_files_dwarf(const struct debug_files *files,
                                         const struct elf_file *binary)
{
    const struct elf_file *file = files->separate ? files->separate : binary;
    return elf_file_section(file, ".debug_info") ? file : nullptr;
}

struct debug_files debug_files_find(const struct origin *origin, const struct elf_file *binary)
{
    struct debug_files files = {0};
    if (!elf_file_section(binary, ".debug_info")) {
        files.separate = search_debug_file(origin, binary, ".debug_info");
        if (!files.separate && !elf_file_section(binary, ".symtab"))
            files.separate = search_debug_file(origin, binary, ".symtab");
    }
    const struct elf_file *dwarf = debug_files_dwarf(&files, binary);
    if (dwarf && shared_debug_file_id(dwarf).size)
        files.shared = search_shared_debug_file(origin, dwarf);
    return files;
}

bool debug_files_are_whole(const struct debug_files *files, const struct elf_file *binary)
{
    const struct elf_file *dwarf = debug_files_dwarf(files, binary);
    return dwarf && (files->shared || !shared_debug_file_id(dwarf).size);
}

bool debug_files_are_lacking(const struct debug_files *files, const struct elf_file *binary,
                             const struct symbol_options *options)
{
    if (options->no_inline && !options->lines)
        return !files->separate && !elf_file_section(binary, ".symtab");
    return !debug_files_are_whole(files, binary);
}

bool debug_files_download(struct debug_files *files, const struct elf_file *binary,
                          atomic_bool *cancelled)
{
    if (!debug_files_dwarf(files, binary)) {
        struct elf_file *file =
            debuginfod_fetch(DEBUGINFOD_DEBUG_FILE, &binary->build_id, cancelled);
        if (!file)
            return false;
        elf_file_close(files->separate);
        files->separate = file;
    }
    const struct elf_file *dwarf = debug_files_dwarf(files, binary);
    if (dwarf && !files->shared) {
        struct build_id id = shared_debug_file_id(dwarf);
        files->shared = debuginfod_fetch(DEBUGINFOD_DEBUG_FILE, &id, cancelled);
    }
    return files->separate || files->shared;
}

void debug_files_close(struct debug_files *files)
{
    elf_file_close(files->separate);
    elf_file_close(files->shared);
    *files = (struct debug_files){0};
}
