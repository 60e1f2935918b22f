/* Names for kernel addresses, from kallsyms. Loading the running kernel's takes some 60 ms, so
 * start early, on a thread of its own. Once loaded, any number of threads may look up. */
#pragma once

#include "lib/symbols/build_id.h"
#include "lib/symbols/options.h"

struct kernel_symbols;

/* What a recording says about its kernel; any of it may be missing. Not needed when live. */
struct kernel_identity {
    struct build_id build_id;
    struct slice release; /* as from `uname -r`; stands in for a missing build id */
    uint64_t recorded_at; /* wall-clock seconds; tells boots apart where the anchor never moves */
    struct slice anchor;  /* "_text", from the mapping named "[kernel.kallsyms]_text" */
    uint64_t anchor_address; /* that mapping's file offset field, which differs from boot to boot */
};

/* Whether `uname -r` gives this here. */
bool is_running_release(struct slice release);

/* Uses `options->kallsyms` if given; else the running kernel's list or the copy in perf's build-id
 * cache, but only one that is known to be from the recorded kernel. On an error, which says why
 * there are no kernel names, `*symbols` is nullptr. */
[[nodiscard]] struct error *kernel_symbols_load(const struct symbol_options *options,
                                                const struct kernel_identity *recorded,
                                                struct kernel_symbols **symbols);

/* The text lives as long as the table. */
struct kernel_symbol {
    struct slice name;
    struct slice module; /* "ext4", "bpf"; empty for the kernel proper */
};

/* `symbols` may be nullptr, and then nothing is found. */
bool kernel_symbols_find(const struct kernel_symbols *symbols, uint64_t address,
                         struct kernel_symbol *symbol);

void kernel_symbols_free(struct kernel_symbols *symbols);
