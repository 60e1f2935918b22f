/* Functions, inlined calls and lines by address, from DWARF.
 *
 * The index has three levels, each built when an address first needs it: the file's units, a unit's
 * functions, and a function's inlined calls. So the cost follows the code that ran, not the size of
 * the file. One thread at a time may use an index. */
#pragma once

#include "lib/symbols/elf_file.h"
#include "lib/symbols/options.h"
#include "lib/symbols/source_frame.h"

struct dwarf_index;

/* `shared` is the file that dwz moved common entries to, or nullptr. The files and the options must
 * outlive the index. Returns nullptr if the DWARF cannot be read. */
struct dwarf_index *dwarf_index_new(const struct elf_file *file, const struct elf_file *shared,
                                    const struct symbol_options *options);

/* Fills the empty `frames`. `function` is the symbol table's name for the first, or empty. */
void dwarf_index_frames_at(struct dwarf_index *index, uint64_t address, struct slice function,
                           source_frames *frames);

/* nullptr is allowed. */
void dwarf_index_free(struct dwarf_index *index);
