/* The aarch64 calling convention. */
#include <elf.h>

#include "lib/base/cursor.h"
#include "lib/unwind/cpu.h"

enum {
    FP = 29,
    LR,
    SP,
    PC
};

/* The stack pointer is at a siginfo_t of 128 bytes. The machine context lies 176 bytes into the
 * ucontext_t that follows, and its registers come after the fault address. */
#define SAVED(index) (128 + 176 + 8 + 8 * (index))
#define FOUR_SAVED(index) SAVED(index), SAVED((index) + 1), SAVED((index) + 2), SAVED((index) + 3)

/* No linker gives rules to its stubs. */
static enum unwind_frameless frameless(struct slice code)
{
    static const struct {
        uint32_t mask, bits;
    } patterns[] = {
        {0x9f00001f, 0x90000010}, /* adrp x16, page */
        {0xffc003ff, 0xf9400211}, /* ldr x17, [x16, offset] */
        {0xffc003ff, 0x91000210}, /* add x16, x16, offset */
        {0xffffffff, 0xd503219f}, /* autia1716 */
        {0xffffffff, 0xd61f0220}, /* br x17 */
        {0xffffffff, 0xd503245f}, /* bti c */
        {0xffffffbf, 0xd503233f}, /* paciasp, pacibsp */
        {0xffc07fff, 0xa9807bfd}, /* stp x29, x30, [sp, -size]! */
        {0xffffffff, 0xd65f03c0}, /* ret */
    };
    struct cursor cursor = cursor_over(code);
    uint32_t instruction = cursor_u32(&cursor);
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if ((instruction & patterns[i].mask) == patterns[i].bits)
            return FRAMELESS_IN_REGISTER;
    return FRAMELESS_NO;
}

const struct unwind_cpu unwind_aarch64 = {
    .machine = EM_AARCH64,
    .stack_pointer = SP,
    .frame_pointer = FP,
    .return_address = LR,
    .preserved = {LR, FP, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28},
    .preserved_count = 12,
    .has_link_register = true,
    .signal.code = {"\x68\x11\x80\xd2\x01\x00\x00\xd4", 8}, /* mov x8, 139; svc 0 */
    .signal.pc = SAVED(PC),
    .signal.registers = {FOUR_SAVED(0), FOUR_SAVED(4), FOUR_SAVED(8), FOUR_SAVED(12),
                         FOUR_SAVED(16), FOUR_SAVED(20), FOUR_SAVED(24), FOUR_SAVED(28)},
    .frameless = frameless,
};
