/* A module's identity and layout, and the guard on reading its file. */
#include "lib/symbols/module_parts.h"

struct slice module_path(const struct module *module)
{
    return slice_of(module->origin.path);
}

const struct build_id *module_build_id(const struct module *module)
{
    return &module->build_id;
}

uint32_t module_serial(const struct module *module)
{
    return module->serial;
}

const char *module_problem(const struct module *module)
{
    return module->problem;
}

unsigned module_machine(const struct module *module)
{
    return module->file ? module->file->header.e_machine : EM_NONE;
}

uint64_t module_entry(const struct module *module)
{
    return module->file ? module->file->header.e_entry : 0;
}

/* lld and mold pack segments so that they share pages, each with its own distance from offset to
 * address; so it is the byte that counts, not the page that a mapping starts at. */
bool module_address_of(const struct module *module, uint64_t offset, uint64_t *address)
{
    for (size_t i = 0; module->file && i < module->file->segments.count; i++) {
        const GElf_Phdr *segment = &module->file->segments.items[i];
        if (segment->p_type == PT_LOAD && offset - segment->p_offset < segment->p_filesz) {
            *address = offset - segment->p_offset + segment->p_vaddr;
            return true;
        }
    }
    return false;
}

/* The check comes first too, because libdw trusts what it has already parsed. */
bool module_begin_reading(struct module *module, struct bus_guard *guard)
{
    if (module->problem)
        return false;
    bus_guard_enter(guard);
    if (elf_file_is_intact(module->file) && !guard->faulted)
        return true;
    guard->faulted = true;
    return module_end_reading(module, guard);
}

bool module_end_reading(struct module *module, struct bus_guard *guard)
{
    bool is_intact = elf_file_is_intact(module->file);
    if (!bus_guard_leave(guard) || !is_intact)
        module->problem = "was overwritten while it was in use, or its debug file was";
    return !module->problem;
}

size_t module_read_code(struct module *module, uint64_t address, void *into, size_t size)
{
    struct bus_guard guard;
    if (!module_begin_reading(module, &guard))
        return 0;
    struct slice code = slice_take(elf_file_bytes_at(module->file, address), size);
    memcpy(into, code.data, code.size);
    return module_end_reading(module, &guard) ? code.size : 0;
}
