/* Walking made-up stacks by made-up rules. The end-to-end tests cover real ones. */
#include <criterion/criterion.h>

#include "lib/unwind/unwind.h"
#include "tests/support/profiles.h"
#include "tests/support/synthetic_perf.h"

/* The function at each address has the rule that its hundreds say. */
enum {
    ROOT = 100,
    PLAIN = 200, /* one word besides the return address */
    SAVER = 300, /* that word is the frame pointer */
    NO_RULE = 400,
    STUB = 500,
    TRAMPOLINE = 600,
    ARM_LEAF = 700,
    ARM_FRAME = 800, /* a frame record, and two more words above it */
    NO_CODE = 900,

    STACK = 0x7000,
};

static const struct unwind_rule rules[] = {
    [ROOT / 100] = {UNWIND_OUTERMOST},
    [PLAIN / 100] = {UNWIND_OFFSETS, .cfa_register = 7, 16, .saved_at = {-8}},
    [SAVER / 100] = {UNWIND_OFFSETS, .cfa_register = 7, 16, .saved_at = {-8, -16}},
    [STUB / 100] = {UNWIND_FRAME_POINTER, FRAMELESS_AT_TOP},
    [TRAMPOLINE / 100] = {UNWIND_TRAMPOLINE},
    [ARM_LEAF / 100] = {UNWIND_OFFSETS, .cfa_register = 31},
    [ARM_FRAME / 100] = {UNWIND_OFFSETS, .cfa_register = 31, 32, .saved_at = {-24, -32}},
};

static uint64_t visited[100];
static size_t visits;

static const struct unwind_rule *visit([[maybe_unused]] void *context, uint64_t address)
{
    if (address < ROOT || address >= NO_CODE)
        return nullptr;
    cr_assert_lt(visits, COUNT_OF(visited));
    visited[visits++] = address;
    return &rules[address / 100];
}

static enum unwind_ending walk(const struct unwind_cpu *cpu, uint64_t pc, uint64_t frame_pointer,
                               uint64_t link, struct slice stack)
{
    struct unwind_request request = {cpu, {pc}, stack, UINT64_MAX >> 16, visit};
    unwind_set(&request.frame, cpu->stack_pointer, STACK);
    unwind_set(&request.frame, cpu->frame_pointer, frame_pointer);
    unwind_set(&request.frame, cpu->return_address, link);
    visits = 0;
    return unwind_stack(&request);
}

static enum unwind_ending walk_x86(uint64_t pc, uint64_t frame_pointer, struct slice stack)
{
    return walk(&unwind_x86_64, pc, frame_pointer, 0, stack);
}

static void expect_visits(struct slice expected)
{
    cr_assert(slice_equal((struct slice){(const char *)visited, visits * 8}, expected));
}

Test(unwind, mixes_rules_and_frame_pointers_and_steps_back_into_each_call_once)
{
    struct slice stack = WORDS(STACK + 24, NO_RULE + 1, 0, 0, PLAIN + 1, 0, ROOT + 1);
    cr_assert_eq(walk_x86(SAVER, 12345, stack), UNWOUND_TO_ROOT);
    expect_visits(WORDS(SAVER, NO_RULE, PLAIN, ROOT));
}

Test(unwind, says_why_it_stopped)
{
    cr_assert_eq(walk_x86(PLAIN, 0, WORDS(0, PLAIN + 1, 0)), UNWOUND_TO_END_OF_COPY);
    cr_assert_eq(walk_x86(PLAIN, 3, WORDS(0, NO_RULE + 1, 0, 0)), UNWOUND_TO_NO_RULE);
    cr_assert_eq(walk_x86(PLAIN, 0, WORDS(0, NO_CODE + 1)), UNWOUND_TO_NO_MODULE);
}

Test(unwind, takes_code_for_frameless_only_where_it_was_interrupted)
{
    struct slice stack = WORDS(STUB + 1, PLAIN + 1, 0, ROOT + 1);
    cr_assert_eq(walk_x86(STUB, STACK + 16, stack), UNWOUND_TO_ROOT);
    expect_visits(WORDS(STUB, STUB, ROOT));
}

Test(unwind, passes_a_python_trampoline_that_has_no_frame_pointer)
{
    cr_assert_eq(walk_x86(PLAIN, 3, WORDS(0, TRAMPOLINE + 1, 0, ROOT + 1)), UNWOUND_TO_ROOT);
}

Test(unwind, finds_the_stack_pointer_again_after_an_arm_frame_record)
{
    uint64_t signature = UINT64_C(0x2a) << 48;
    struct slice stack = WORDS(0, 0, STACK + 48, (ARM_FRAME + 1) | signature, 0, 0, /* no rule */
                               0, (ROOT + 1) | signature, 0, 0);
    cr_assert_eq(walk(&unwind_aarch64, ARM_LEAF, STACK + 16, NO_RULE + 1, stack), UNWOUND_TO_ROOT);
    expect_visits(WORDS(ARM_LEAF, NO_RULE, ARM_FRAME, ROOT));
}

Test(unwind, ends_on_any_stack)
{
    uint64_t seed = 1, words[32];
    for (int round = 0; round < 20000; round++) {
        for (size_t i = 0; i < COUNT_OF(words); i++)
            words[i] = random_below(&seed, 3) ? PLAIN + random_below(&seed, NO_CODE - PLAIN)
                                              : STACK + 8 * random_below(&seed, 34);
        enum unwind_ending ending =
            walk(round % 2 ? &unwind_aarch64 : &unwind_x86_64, words[0], words[1], words[2],
                 (struct slice){(char *)words, sizeof words});
        cr_assert_leq(visits, COUNT_OF(words) + 3);
        cr_assert(ending != UNWOUND_TO_ROOT || visited[visits - 1] < PLAIN);
    }
}
