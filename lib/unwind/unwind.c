/* Walking from frame to frame. */
#include "lib/unwind/unwind.h"

#include "lib/unwind/row.h"

enum {
    WORD = 8,
    LARGEST_FRAME = 1 << 20, /* a frame pointer further up the stack than this is not one */
};

struct walk {
    const struct unwind_cpu *cpu;
    struct unwind_frame frame;
    struct unwind_memory memory;
};

static uint64_t stack_pointer(const struct walk *walk)
{
    return walk->frame.registers[walk->cpu->stack_pointer];
}

static bool return_to(struct walk *walk, uint64_t pc, uint64_t sp)
{
    walk->frame.pc = pc;
    walk->frame.registers[walk->cpu->stack_pointer] = sp;
    walk->frame.is_interrupted = walk->frame.sp_is_rough = false;
    return true;
}

static bool return_by_link_register(struct walk *walk, uint64_t sp)
{
    const struct unwind_cpu *cpu = walk->cpu;
    return cpu->has_link_register && walk->frame.is_interrupted &&
           unwind_knows(&walk->frame, cpu->return_address) &&
           return_to(walk, walk->frame.registers[cpu->return_address], sp);
}

/* Returns to the address that is stored at `slot`, the highest word of the frame. */
static bool return_through(struct walk *walk, uint64_t slot)
{
    uint64_t pc;
    return unwind_read(&walk->memory, slot, &pc) && return_to(walk, pc, slot + WORD);
}

static bool step_by_offsets(struct walk *walk, const struct unwind_rule *rule)
{
    const struct unwind_cpu *cpu = walk->cpu;
    struct unwind_frame *frame = &walk->frame;
    if (!unwind_knows(frame, rule->cfa_register))
        return false;
    uint64_t cfa = frame->registers[rule->cfa_register] + (uint64_t)rule->cfa_offset;
    if (UNLIKELY(frame->sp_is_rough) && rule->cfa_register == cpu->stack_pointer) {
        /* The frame pointer is at the frame record, and the rule says how far the CFA is from it.
         */
        if (!rule->saved_at[1])
            return false;
        cfa = frame->registers[cpu->frame_pointer] - (uint64_t)rule->saved_at[1];
    }

    uint64_t pc = 0;
    uint64_t slot = cfa + (uint64_t)rule->saved_at[0];
    if (!rule->saved_at[0] || slot < walk->memory.start)
        return return_by_link_register(walk, cfa);
    if (!unwind_read(&walk->memory, slot, &pc))
        return false;
    /* A slot under the copy is one that an epilogue has popped, so the register is already right.
     */
    for (unsigned i = 1; i < cpu->preserved_count; i++) {
        uint64_t value;
        if (rule->saved_at[i] &&
            unwind_read(&walk->memory, cfa + (uint64_t)rule->saved_at[i], &value))
            unwind_set(frame, cpu->preserved[i], value);
    }
    return return_to(walk, pc, cfa);
}

static bool step_by_frame_pointer(struct walk *walk)
{
    const struct unwind_cpu *cpu = walk->cpu;
    struct unwind_frame *frame = &walk->frame;
    uint64_t record = frame->registers[cpu->frame_pointer];
    if (!unwind_knows(frame, cpu->frame_pointer) || record % WORD != 0 ||
        record - stack_pointer(walk) > LARGEST_FRAME || !return_through(walk, record + WORD))
        return false;
    frame->sp_is_rough = cpu->has_link_register;
    return unwind_read(&walk->memory, record, &frame->registers[cpu->frame_pointer]);
}

static bool step_without_rule(struct walk *walk, enum unwind_frameless frameless)
{
    if (!walk->frame.is_interrupted || frameless == FRAMELESS_NO)
        return step_by_frame_pointer(walk);
    if (frameless == FRAMELESS_IN_REGISTER)
        return return_by_link_register(walk, stack_pointer(walk));
    return return_through(walk, stack_pointer(walk) + (frameless == FRAMELESS_AT_TOP ? 0 : WORD));
}

/* Some versions fill the trampoline's two words with a frame record, and others only align the
 * stack. A call leaves it 8 bytes off alignment, which shows whether the second word is there. */
static bool step_through_trampoline(struct walk *walk)
{
    uint64_t sp = stack_pointer(walk);
    if (walk->cpu->has_link_register || walk->frame.registers[walk->cpu->frame_pointer] == sp)
        return step_by_frame_pointer(walk);
    return return_through(walk, sp | WORD);
}

static bool step_through_signal(struct walk *walk)
{
    const struct unwind_signal_layout *layout = &walk->cpu->signal;
    uint64_t sp = stack_pointer(walk), value;
    if (walk->frame.sp_is_rough || !unwind_read(&walk->memory, sp + layout->pc, &walk->frame.pc))
        return false;
    for (unsigned i = 0; i < UNWIND_REGISTERS; i++)
        if (layout->registers[i] && unwind_read(&walk->memory, sp + layout->registers[i], &value))
            unwind_set(&walk->frame, i, value);
    walk->frame.is_interrupted = true;
    return true;
}

static bool step(struct walk *walk, const struct unwind_rule *rule)
{
    switch (rule->method) {
    case UNWIND_OFFSETS:
        return step_by_offsets(walk, rule);
    case UNWIND_FULL_ROW:
        return unwind_by_row(walk->cpu, rule, &walk->memory, &walk->frame);
    case UNWIND_SIGNAL:
        return step_through_signal(walk);
    case UNWIND_TRAMPOLINE:
        return step_through_trampoline(walk);
    default:
        return step_without_rule(walk, rule->frameless);
    }
}

static enum unwind_ending failure_at(const struct unwind_rule *rule)
{
    return !rule || rule->method == UNWIND_UNREADABLE ? UNWOUND_TO_NO_MODULE : UNWOUND_TO_NO_RULE;
}

enum unwind_ending unwind_stack(const struct unwind_request *request)
{
    struct walk walk = {request->cpu, request->frame, .memory.bytes = request->stack};
    struct unwind_frame *frame = &walk.frame;
    walk.memory.start = stack_pointer(&walk);
    frame->is_interrupted = true;

    /* Every frame but a leaf takes a word of the stack at least. */
    const struct unwind_rule *rule = request->visit(request->context, frame->pc);
    for (size_t left = request->stack.size / WORD + 2; rule && left; left--) {
        if (rule->method == UNWIND_OUTERMOST)
            return UNWOUND_TO_ROOT;
        uint64_t sp = stack_pointer(&walk);
        bool may_stay = frame->is_interrupted || rule->method == UNWIND_SIGNAL;
        walk.memory.ran_out = false;
        if (!step(&walk, rule))
            return walk.memory.ran_out && rule->method != UNWIND_NEW_STACK ? UNWOUND_TO_END_OF_COPY
                                                                           : failure_at(rule);
        if (stack_pointer(&walk) <= sp && !may_stay)
            break;
        frame->pc &= request->address_mask;
        const struct unwind_rule *callers_rule =
            request->visit(request->context, frame->pc - !frame->is_interrupted);
        if (!callers_rule) /* a rule can be trusted to have found an address; a guess cannot */
            return rule->method == UNWIND_OFFSETS && frame->pc ? UNWOUND_TO_NO_MODULE
                                                               : failure_at(rule);
        rule = callers_rule;
    }
    return failure_at(rule);
}
