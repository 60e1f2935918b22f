/* Finding and reducing the rule for an address. */
#include "lib/unwind/rule.h"

#include <dwarf.h>

enum {
    WORD = 8,
    ENTRY_CODE_SIZE = 96, /* more than any loader's start-up code */
};

struct reduction {
    const struct unwind_cpu *cpu;
    struct unwind_rule rule;
};

/* libdw spells "saved at CFA + n" as these two operations. */
static bool reduce_register(const Dwarf_Op *operations, size_t count, int16_t *saved_at)
{
    if (count == 0)
        return true;
    if (count != 2 || operations[0].atom != DW_OP_call_frame_cfa ||
        operations[1].atom != DW_OP_plus_uconst)
        return false;
    *saved_at = (int16_t)operations[1].number;
    return *saved_at == (int64_t)operations[1].number;
}

static enum unwind_method reduce_row(Dwarf_Frame *row, const struct unwind_cpu *cpu,
                                     struct unwind_rule *rule)
{
    bool is_signal;
    if (dwarf_frame_info(row, nullptr, nullptr, &is_signal) != cpu->return_address || is_signal)
        return UNWIND_FULL_ROW;

    Dwarf_Op room[3], *operations;
    size_t count;
    for (unsigned i = 0; i < cpu->preserved_count; i++) {
        if (dwarf_frame_register(row, cpu->preserved[i], room, &operations, &count) != 0)
            return UNWIND_FRAME_POINTER;
        /* Only the return address is taken at its word when undefined: libdw's defaults leave
         * some preserved registers so too. */
        if (i == 0 && count == 0 && operations)
            return UNWIND_OUTERMOST;
        if (!reduce_register(operations, count, &rule->saved_at[i]))
            return UNWIND_FULL_ROW;
    }
    if (dwarf_frame_cfa(row, &operations, &count) != 0 || count == 0)
        return UNWIND_FRAME_POINTER;
    rule->cfa_register = (uint8_t)operations->number;
    rule->cfa_offset = (int32_t)operations->number2;
    bool is_simple = count == 1 && operations->atom == DW_OP_bregx &&
                     operations->number < UNWIND_REGISTERS &&
                     rule->cfa_offset == (int64_t)operations->number2;
    return is_simple ? UNWIND_OFFSETS : UNWIND_FULL_ROW;
}

static void reduce(Dwarf_Frame *row, void *context)
{
    struct reduction *reduction = context;
    reduction->rule.method = reduce_row(row, reduction->cpu, &reduction->rule);
}

/* A Go function saves its caller's frame pointer just under the return address, which on a CPU
 * with a link register is at the bottom of its frame. */
static struct unwind_rule rule_of_go(const struct unwind_cpu *cpu, struct go_frame frame)
{
    if (frame.is_outermost || frame.moves_stack)
        return (struct unwind_rule){frame.is_outermost ? UNWIND_OUTERMOST : UNWIND_NEW_STACK};
    struct unwind_rule rule = {UNWIND_OFFSETS, .cfa_register = cpu->stack_pointer};
    rule.cfa_offset = (int32_t)(frame.size + (cpu->has_link_register ? 0 : WORD));
    if (!cpu->has_link_register) {
        rule.saved_at[0] = -WORD;
        rule.saved_at[1] = frame.size ? -2 * WORD : 0;
    } else if (frame.size <= INT16_MAX - WORD) {
        rule.saved_at[0] = (int16_t)-frame.size;
        rule.saved_at[1] = (int16_t)(frame.size ? -frame.size - WORD : 0);
    } else {
        rule.method = UNWIND_FRAME_POINTER;
    }
    return rule;
}

struct unwind_rule unwind_rule_at(const struct unwind_cpu *cpu, struct module *module,
                                  uint64_t address)
{
    if (module_machine(module) != cpu->machine)
        return (struct unwind_rule){UNWIND_UNREADABLE};

    /* A handler "returns" to the first byte of this code, which `address` is one short of. */
    char window[UNWIND_CODE_WINDOW];
    struct slice code = {window, module_read_code(module, address, window, sizeof window)};
    if (slice_starts_with(slice_skip(code, 1), cpu->signal.code) ||
        slice_starts_with(code, cpu->signal.code))
        return (struct unwind_rule){UNWIND_SIGNAL};

    struct go_frame go;
    if (module_go_frame(module, address, &go))
        return rule_of_go(cpu, go);

    struct reduction reduction = {.cpu = cpu};
    if (module_with_frame_rules(module, address, reduce, &reduction)) {
        if (reduction.rule.method == UNWIND_FULL_ROW) {
            reduction.rule.row.module = module;
            reduction.rule.row.address = address;
        }
        return reduction.rule;
    }
    if (module_entry(module) && address - module_entry(module) < ENTRY_CODE_SIZE)
        return (struct unwind_rule){UNWIND_OUTERMOST};
    return (struct unwind_rule){UNWIND_FRAME_POINTER, .frameless = cpu->frameless(code)};
}
