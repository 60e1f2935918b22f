/* The half of a module that an unwinder uses. */
#include "lib/symbols/module_parts.h"

static Dwarf_CFI *eh_frame_of(struct module *module)
{
    struct unwinding_half *half = &module->unwinding;
    if (!half->eh_frame_is_tried) {
        half->eh_frame_is_tried = true;
        half->elf = elf_file_handle(module->file);
        half->eh_frame = dwarf_getcfi_elf(half->elf);
    }
    return half->eh_frame;
}

/* This opens the debug file a second time, apart from the names, and reads just one section. */
static Dwarf_CFI *debug_frame_of(struct module *module)
{
    struct unwinding_half *half = &module->unwinding;
    if (!half->debug_frame_is_tried) {
        half->debug_frame_is_tried = true;
        const struct elf_file *file = module->file;
        if (!elf_file_section(file, ".debug_frame"))
            file = half->debug_file = search_debug_file(&module->origin, file, ".debug_frame");
        if (file)
            dwarf_handle_open(&half->debug_frame, file, DWARF_FOR_UNWINDING);
    }
    return elf_file_is_intact(half->debug_file) ? dwarf_getcfi(half->debug_frame.dwarf) : nullptr;
}

bool module_with_frame_rules(struct module *module, uint64_t address,
                             void (*use)(Dwarf_Frame *row, void *context), void *context)
{
    struct bus_guard guard;
    if (!module_begin_reading(module, &guard))
        return false;
    pthread_mutex_lock(&module->unwinding.lock);
    Dwarf_Frame *row = nullptr;
    bool found = dwarf_cfi_addrframe(eh_frame_of(module), address, &row) == 0 ||
                 dwarf_cfi_addrframe(debug_frame_of(module), address, &row) == 0;
    if (found) {
        use(row, context);
        free(row);
    }
    pthread_mutex_unlock(&module->unwinding.lock);
    return module_end_reading(module, &guard) && found;
}

bool module_go_frame(struct module *module, uint64_t address, struct go_frame *frame)
{
    struct bus_guard guard;
    if (!module_begin_reading(module, &guard))
        return false;
    struct unwinding_half *half = &module->unwinding;
    pthread_mutex_lock(&half->lock);
    if (!half->go_is_tried)
        half->go = go_table_find(module->file);
    half->go_is_tried = true;
    pthread_mutex_unlock(&half->lock);
    bool found = go_table_frame(&half->go, address, frame);
    return module_end_reading(module, &guard) && found;
}

void unwinding_half_deinit(struct unwinding_half *half)
{
    dwarf_cfi_end(half->eh_frame);
    elf_end(half->elf);
    dwarf_handle_close(&half->debug_frame);
    elf_file_close(half->debug_file);
    pthread_mutex_destroy(&half->lock);
}
