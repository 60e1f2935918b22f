/* The inside of a module, for the files that implement module.h. */
#pragma once

#include "lib/base/interner.h"
#include "lib/symbols/bus_guard.h"
#include "lib/symbols/downloads.h"
#include "lib/symbols/dwarf_handle.h"
#include "lib/symbols/namer.h"

struct module_set {
    struct symbol_options options;
    pthread_mutex_t lock;
    ARRAY(struct module *) modules; /* the least recently opened first, roughly */
    uint32_t last_serial;
    struct downloads downloads;
};

struct unwinding_half {
    pthread_mutex_t lock;
    bool eh_frame_is_tried, debug_frame_is_tried, go_is_tried;
    Elf *elf;
    Dwarf_CFI *eh_frame;
    struct elf_file *debug_file;
    struct dwarf_handle debug_frame;
    struct go_table go;
};

struct naming_half {
    pthread_mutex_t lock;
    struct namer *namer;
    struct interner text; /* what was handed out, which must outlast any change to the files */
    _Atomic uint32_t version;
    atomic_bool is_downloading;
};

struct module {
    struct module_set *set;
    uint32_t serial;
    size_t references; /* under the set's lock */
    struct origin origin;
    struct build_id build_id;
    struct elf_file *file; /* nullptr if there was a problem from the start */
    const char *_Atomic problem;
    struct unwinding_half unwinding;
    struct naming_half naming;
};

/* Bracket every read of a module's files. If the first returns false, there is nothing to read and
 * no need for the second. If the second returns false, what was read must not be used. */
bool module_begin_reading(struct module *module, struct bus_guard *guard);
bool module_end_reading(struct module *module, struct bus_guard *guard);

/* Fetches what debug files the module lacks and has it use them. May take minutes. */
void module_download_names(struct module *module);

void unwinding_half_deinit(struct unwinding_half *half);
void naming_half_deinit(struct naming_half *half);
