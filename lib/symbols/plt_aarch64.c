/* The slot that an aarch64 stub jumps through:
 *
 *     [bti c]  adrp x16, page  ldr x17, [x16, #offset]  add x16, ...  [autia1716]  br x17  [nop] */
#include "lib/base/cursor.h"
#include "lib/symbols/plt.h"

#define BTI_C 0xd503245fU
#define IS_ADRP_X16(code) (((code) & 0x9f00001fU) == 0x90000010U)
#define IS_LDR_X17_FROM_X16(code) (((code) & 0xffc003ffU) == 0xf9400211U)

enum {
    LONGEST_STUB = 6 /* instructions */
};

static uint32_t instruction_at(const struct elf_section *stubs, uint64_t offset)
{
    struct cursor cursor = cursor_over(slice_skip(stubs->bytes, offset));
    return cursor_u32(&cursor);
}

/* A signed count of pages, with its low 2 bits at bit 29 and the other 19 at bit 5. */
static uint64_t page_distance(uint32_t adrp)
{
    uint32_t pages = (adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3);
    return (uint64_t)((int64_t)(pages ^ 0x100000) - 0x100000) << 12;
}

const struct range *plt_slot_aarch64(const range_table *slots, const struct elf_section *stubs,
                                     uint64_t offset)
{
    offset -= offset % 4;
    if (instruction_at(stubs, offset) == BTI_C)
        offset += 4;
    for (unsigned back = 0; back < LONGEST_STUB; back++, offset -= 4) {
        uint32_t adrp = instruction_at(stubs, offset), ldr = instruction_at(stubs, offset + 4);
        if (IS_ADRP_X16(adrp) && IS_LDR_X17_FROM_X16(ldr)) {
            uint64_t page = ((stubs->header.sh_addr + offset) >> 12 << 12) + page_distance(adrp);
            return range_table_find(slots, page + (ldr >> 10 & 0xfff) * 8);
        }
    }
    return nullptr;
}
