/* The tables by which Go's runtime names and unwinds its own code (.gopclntab, from Go 1.18 on).
 * They survive stripping, and need no unpacking. Once found, any number of threads may look up. */
#pragma once

#include "lib/symbols/elf_file.h"
#include "lib/symbols/options.h"
#include "lib/symbols/source_frame.h"

/* All zeroes is a table that finds nothing. */
struct go_table {
    const struct go_layout *layout;
    unsigned instruction_size;
    uint64_t text, function_count;
    struct slice names, unit_files, files, values, functions, function_data;
};

/* What the tables say about a place in a function. */
struct go_frame {
    uint32_t size;     /* how far the stack pointer has moved down since the function's entry */
    bool is_outermost; /* runtime.goexit, runtime.mstart, runtime.rt0_go: a real root */
    bool moves_stack;  /* the function switches stacks, so `size` may not lead to its caller */
};

struct go_table go_table_find(const struct elf_file *file);

bool go_table_frame(const struct go_table *table, uint64_t address, struct go_frame *frame);

/* Fills the empty `frames`, or returns false if `address` is not in Go code. */
bool go_table_frames_at(const struct go_table *table, uint64_t address,
                        const struct symbol_options *options, source_frames *frames);
