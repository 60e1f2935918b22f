/* Where the stubs of a procedure linkage table lead. Linkers order and size them in many ways, but
 * each stub jumps through a slot that a relocation names, so the stub's own code is the guide.
 * All zeroes is a table that has not been read. */
#pragma once

#include "lib/symbols/elf_file.h"
#include "lib/symbols/range_table.h"

struct plt {
    bool is_read;
    range_table slots;
    ARRAY(struct plt_target) targets;
};

struct plt_target {
    struct slice name; /* of the symbol, or empty if a function in this file picks the target */
    uint64_t resolver; /* the address of that function */
};

/* nullptr if `address` is not in a stub. */
const struct plt_target *plt_find(struct plt *plt, const struct elf_file *file, uint64_t address);

void plt_deinit(struct plt *plt);

/* For each CPU: the slot of the stub that is at `offset` in `stubs`, or nullptr. */
const struct range *plt_slot_x86_64(const range_table *slots, const struct elf_section *stubs,
                                    uint64_t offset);
const struct range *plt_slot_aarch64(const range_table *slots, const struct elf_section *stubs,
                                     uint64_t offset);
