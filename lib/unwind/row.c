/* Evaluating a row of call frame information. */
#include "lib/unwind/row.h"

#include <dwarf.h>

struct evaluation {
    const struct unwind_cpu *cpu;
    struct unwind_memory *memory;
    const struct unwind_frame *frame;
    struct unwind_frame caller;
    uint64_t cfa;
    bool succeeded;
};

/* The stack of DWARF's expression machine. */
struct operands {
    uint64_t values[16];
    unsigned count;
    bool failed;
};

static void push(struct operands *operands, uint64_t value)
{
    if (operands->count == COUNT_OF(operands->values))
        operands->failed = true;
    else
        operands->values[operands->count++] = value;
}

static uint64_t pop(struct operands *operands)
{
    operands->failed |= operands->count == 0;
    return operands->count ? operands->values[--operands->count] : 0;
}

static void push_register(const struct evaluation *evaluation, struct operands *operands,
                          uint64_t number, uint64_t offset)
{
    const struct unwind_cpu *cpu = evaluation->cpu;
    if (number == cpu->return_address && !cpu->has_link_register)
        push(operands, evaluation->frame->pc + offset);
    else if (unwind_knows(evaluation->frame, number))
        push(operands, evaluation->frame->registers[number] + offset);
    else
        operands->failed = true;
}

static void apply_binary(struct operands *operands, uint8_t atom)
{
    uint64_t right = pop(operands), left = pop(operands), result = 0;
    // clang-format off
    switch (atom) {
    case DW_OP_plus:  result = left + right; break;
    case DW_OP_minus: result = left - right; break;
    case DW_OP_mul:   result = left * right; break;
    case DW_OP_and:   result = left & right; break;
    case DW_OP_or:    result = left | right; break;
    case DW_OP_xor:   result = left ^ right; break;
    case DW_OP_shl:   result = right < 64 ? left << right : 0; break;
    case DW_OP_shr:   result = right < 64 ? left >> right : 0; break;
    case DW_OP_eq:    result = left == right; break;
    case DW_OP_ne:    result = left != right; break;
    case DW_OP_ge:    result = (int64_t)left >= (int64_t)right; break;
    case DW_OP_gt:    result = (int64_t)left > (int64_t)right; break;
    case DW_OP_le:    result = (int64_t)left <= (int64_t)right; break;
    case DW_OP_lt:    result = (int64_t)left < (int64_t)right; break;
    default:          operands->failed = true;
    }
    // clang-format on
    push(operands, result);
}

/* Branches are not followed: compilers put none in unwind rules. */
static void apply(struct evaluation *evaluation, struct operands *operands, const Dwarf_Op *step)
{
    uint8_t atom = step->atom;
    uint64_t value = 0;
    if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31) {
        push(operands, atom - DW_OP_lit0);
    } else if (atom >= DW_OP_const1u && atom <= DW_OP_consts) {
        push(operands, step->number);
    } else if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31) {
        push_register(evaluation, operands, atom - DW_OP_breg0, step->number);
    } else if (atom == DW_OP_bregx || atom == DW_OP_regx) {
        push_register(evaluation, operands, step->number, atom == DW_OP_bregx ? step->number2 : 0);
    } else if (atom == DW_OP_call_frame_cfa) {
        push(operands, evaluation->cfa);
    } else if (atom == DW_OP_plus_uconst) {
        push(operands, pop(operands) + step->number);
    } else if (atom == DW_OP_deref) {
        operands->failed |= !unwind_read(evaluation->memory, pop(operands), &value);
        push(operands, value);
    } else if (atom == DW_OP_dup) {
        value = pop(operands);
        push(operands, value);
        push(operands, value);
    } else if (atom == DW_OP_drop) {
        pop(operands);
    } else if (atom != DW_OP_nop && atom != DW_OP_stack_value) {
        apply_binary(operands, atom);
    }
}

static bool evaluate(struct evaluation *evaluation, const Dwarf_Op *operations, size_t count,
                     uint64_t *result)
{
    struct operands operands = {0};
    for (size_t i = 0; i < count && !operands.failed; i++)
        apply(evaluation, &operands, &operations[i]);
    *result = pop(&operands);
    return !operands.failed;
}

/* Sets the caller's value of a register, if the row changes it. Returns false if it is lost. */
static bool restore(struct evaluation *evaluation, Dwarf_Frame *row, unsigned number)
{
    Dwarf_Op room[3], *operations;
    size_t count;
    uint64_t value;
    if (dwarf_frame_register(row, (int)number, room, &operations, &count) != 0)
        return false;
    if (count == 0)
        return true;
    if (!evaluate(evaluation, operations, count, &value))
        return false;
    uint8_t last = operations[count - 1].atom;
    if (last != DW_OP_stack_value && last != DW_OP_regx) {
        if (value < evaluation->memory->start) /* an epilogue has popped it already */
            return true;
        if (!unwind_read(evaluation->memory, value, &value))
            return false;
    }
    unwind_set(&evaluation->caller, number, value);
    return true;
}

static void evaluate_row(Dwarf_Frame *row, void *context)
{
    struct evaluation *evaluation = context;
    struct unwind_frame *caller = &evaluation->caller;
    Dwarf_Op *operations;
    size_t count;
    int column = dwarf_frame_info(row, nullptr, nullptr, &caller->is_interrupted);
    if (column < 0 || column >= UNWIND_REGISTERS ||
        dwarf_frame_cfa(row, &operations, &count) != 0 ||
        !evaluate(evaluation, operations, count, &evaluation->cfa))
        return;

    unwind_set(caller, evaluation->cpu->stack_pointer, evaluation->cfa);
    caller->sp_is_rough = false;
    for (unsigned number = 0; number < UNWIND_REGISTERS; number++)
        if (!restore(evaluation, row, number))
            caller->known &= ~(UINT32_C(1) << number);
    caller->pc = caller->registers[column];
    evaluation->succeeded = unwind_knows(caller, (unsigned)column);
}

bool unwind_by_row(const struct unwind_cpu *cpu, const struct unwind_rule *rule,
                   struct unwind_memory *memory, struct unwind_frame *frame)
{
    struct evaluation evaluation = {cpu, memory, frame, .caller = *frame};
    module_with_frame_rules(rule->row.module, rule->row.address, evaluate_row, &evaluation);
    if (evaluation.succeeded)
        *frame = evaluation.caller;
    return evaluation.succeeded;
}
