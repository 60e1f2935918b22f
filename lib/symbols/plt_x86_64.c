/* The slot that an x86-64 stub jumps through. */
#include "lib/base/cursor.h"
#include "lib/symbols/plt.h"

#define JUMP_THROUGH_SLOT SLICE("\xff\x25") /* jmp *distance(%rip) */

/* A stub is 16 bytes, or 8 if it is nothing but the jump. Headers often do not say which. */
static size_t stub_size(const struct elf_section *stubs)
{
    bool is_bare = slice_starts_with(stubs->bytes, JUMP_THROUGH_SLOT) &&
                   (stubs->bytes.size == 8 ||
                    slice_starts_with(slice_skip(stubs->bytes, 8), JUMP_THROUGH_SLOT));
    return is_bare || stubs->header.sh_entsize == 8 ? 8 : 16;
}

const struct range *plt_slot_x86_64(const range_table *slots, const struct elf_section *stubs,
                                    uint64_t offset)
{
    size_t size = stub_size(stubs);
    struct slice code = slice_take(slice_skip(stubs->bytes, offset - offset % size), size);
    for (; code.size; code = slice_skip(code, 1)) {
        struct cursor cursor = cursor_over(code);
        if (!slice_strip_prefix(&cursor.rest, JUMP_THROUGH_SLOT))
            continue;
        int32_t distance = (int32_t)cursor_u32(&cursor);
        uint64_t next = stubs->header.sh_addr + (uint64_t)(cursor.rest.data - stubs->bytes.data);
        const struct range *slot = range_table_find(slots, next + (uint64_t)distance);
        if (slot && !cursor.overrun)
            return slot;
    }
    return nullptr;
}
