/* A sample into its sites. */
#include "collapse/perf_stream/stack.h"

#include <elf.h>

#include "lib/unwind/unwind.h"

enum {
    WORD = 8,
    USUAL_CHAIN_LIMIT = 127, /* kernel.perf_event_max_stack */
    SMALLEST_LBR = 16,
};

struct walker {
    struct stack *stack;
    const struct stack_request *request;
    const struct mapping *mapping; /* the last that was hit; callers are often in the same one */
};

static const struct unwind_rule *add_user_site(void *context, uint64_t address)
{
    struct walker *walker = context;
    const struct stack_request *request = walker->request;
    const struct mapping *mapping = walker->mapping;
    if (!mapping || address - mapping->start >= mapping->end - mapping->start)
        mapping = walker->mapping = maps_find(&request->process->code, address);
    if (!mapping)
        return nullptr;
    struct site *site =
        mapping->image
            ? image_site(mapping->image, address - mapping->start + mapping->offset, request->cpu)
            : image_jit_site(request->process->jit, address, request->sample->time);
    ARRAY_PUSH(&walker->stack->sites, site);
    return &site->rule;
}

static void add_nowhere(struct walker *walker)
{
    ARRAY_PUSH(&walker->stack->sites, image_site(walker->request->images->nowhere, 0, nullptr));
}

static const struct unwind_rule *add_user_address(struct walker *walker, uint64_t address)
{
    const struct unwind_rule *rule = add_user_site(walker, address);
    if (!rule)
        add_nowhere(walker);
    return rule;
}

/* The kernel's chain does not tell interrupted instructions from return addresses, and its
 * functions are padded, so its addresses are best taken as they are. */
static void add_kernel_address(struct walker *walker, uint64_t address)
{
    ARRAY_PUSH(&walker->stack->sites,
               image_site(walker->request->images->kernel, address, nullptr));
}

/* Adds what precedes the user's part of the chain, and returns that part. */
static struct slice add_kernel_chain(struct walker *walker, struct slice chain)
{
    uint64_t context = walker->request->in_kernel ? PERF_CHAIN_KERNEL : PERF_CHAIN_USER;
    for (; chain.size; chain = slice_skip(chain, WORD)) {
        uint64_t entry = perf_word(chain, 0);
        if (entry == PERF_CHAIN_USER_DEFERRED)
            return SLICE("");
        if (entry >= PERF_CHAIN_LOWEST_MARK)
            context = entry;
        else if (context == PERF_CHAIN_USER)
            break;
        else if (context == PERF_CHAIN_KERNEL)
            add_kernel_address(walker, entry);
        else /* in a guest or a hypervisor */
            add_nowhere(walker);
    }
    return chain;
}

/* A signature takes the bits that addresses do not use, and the stack that a process starts with
 * is in the highest part of its address space, near its libraries. */
static uint64_t address_mask(const struct stack_request *request)
{
    const maps *code = &request->process->code;
    if (!request->cpu || !request->cpu->has_link_register || code->count == 0)
        return UINT64_MAX;
    return UINT64_MAX >> __builtin_clzll((code->items[code->count - 1].end - 1) | UINT32_MAX);
}

/* Returns false unless the sample has the registers of a 64-bit thread. */
static bool read_registers(const struct stack_request *request, struct unwind_frame *frame)
{
    static const uint8_t x86_numbers[] = {0, 3,  2,  1,  4,  5,  6, 7, [PERF_X86_R8] = 8,
                                          9, 10, 11, 12, 13, 14, 15};
    if (!request->cpu || request->sample->abi != PERF_ABI_64)
        return false;
    bool is_x86 = request->cpu->machine == EM_X86_64;
    size_t index = 0;
    *frame = (struct unwind_frame){0};
    for (uint64_t left = request->attribute->user_registers; left; left &= left - 1) {
        unsigned bit = (unsigned)__builtin_ctzll(left);
        uint64_t value = perf_word(request->sample->registers, index++);
        if (bit == (is_x86 ? PERF_X86_IP : PERF_ARM64_PC))
            frame->pc = value;
        else if (!is_x86 && bit < UNWIND_REGISTERS)
            unwind_set(frame, bit, value);
        else if (is_x86 && bit < COUNT_OF(x86_numbers) && (bit < PERF_X86_IP || bit >= PERF_X86_R8))
            unwind_set(frame, x86_numbers[bit], value);
    }
    return true;
}

static void end_as(struct stack *stack, enum quality ending, enum stack_doubt doubt)
{
    stack->ending = ending;
    stack->doubt = doubt;
}

static bool add_unwound(struct walker *walker)
{
    static const enum quality endings[] = {
        [UNWOUND_TO_ROOT] = QUALITY_CHECKED,
        [UNWOUND_TO_END_OF_COPY] = QUALITY_CUT_STACK_COPY,
        [UNWOUND_TO_NO_RULE] = QUALITY_CUT_NO_RULE,
        [UNWOUND_TO_NO_MODULE] = QUALITY_CUT_NO_MODULE,
    };
    const struct stack_request *request = walker->request;
    struct unwind_request unwind = {.cpu = request->cpu, .visit = add_user_site, .context = walker};
    if (!read_registers(request, &unwind.frame) ||
        !unwind_knows(&unwind.frame, request->cpu->stack_pointer))
        return false;
    unwind.stack = request->sample->stack;
    unwind.address_mask = address_mask(request);

    enum unwind_ending ending = unwind_stack(&unwind);
    if (walker->stack->sites.count == 0)
        add_nowhere(walker);
    if (ending != UNWOUND_TO_ROOT && unwind.stack.size == 0)
        end_as(walker->stack, QUALITY_CUT_NO_STACK, STACK_SETTLED);
    else
        end_as(walker->stack, endings[ending],
               ending == UNWOUND_TO_NO_RULE ? STACK_BY_NAMES : STACK_SETTLED);
    return true;
}

/* A leaf that keeps its return address in a register has no frame record to lead to its caller,
 * which is why perf records that register along with frame pointers. */
static void add_leafs_caller(struct walker *walker, const struct unwind_rule *rule, uint64_t mask)
{
    const struct unwind_cpu *cpu = walker->request->cpu;
    struct unwind_frame frame;
    if (rule->method == UNWIND_OFFSETS && !rule->saved_at[0] && cpu->has_link_register &&
        read_registers(walker->request, &frame) && unwind_knows(&frame, cpu->return_address))
        add_user_site(walker, (frame.registers[cpu->return_address] & mask) - 1);
}

static void add_frame_pointer_chain(struct walker *walker, struct slice chain)
{
    uint64_t mask = address_mask(walker->request);
    size_t limit = walker->request->attribute->most_frames ?: USUAL_CHAIN_LIMIT;
    bool is_full = walker->stack->sites.count + chain.size / WORD >= limit;
    bool met_root = false;
    for (size_t i = 0; i < chain.size / WORD && perf_word(chain, i) < PERF_CHAIN_LOWEST_MARK; i++) {
        uint64_t address = i ? (perf_word(chain, i) & mask) - 1 : perf_word(chain, i);
        const struct unwind_rule *rule = add_user_address(walker, address);
        met_root |= rule && rule->method == UNWIND_OUTERMOST;
        if (rule && i == 0)
            add_leafs_caller(walker, rule, mask);
    }
    if (met_root)
        end_as(walker->stack, QUALITY_CHECKED, STACK_SETTLED);
    else
        end_as(walker->stack, is_full ? QUALITY_CUT_CHAIN_LIMIT : QUALITY_CUT_NO_RULE,
               STACK_BY_NAMES);
}

/* Each branch is a call that has not returned, the newest first. */
static void add_branches(struct walker *walker, struct slice user_chain)
{
    struct slice branches = walker->request->sample->branches;
    struct perf_branch branch;
    size_t count = 0;
    for (; perf_take(&branches, &branch, sizeof branch); count++) {
        if (count == 0)
            add_user_address(walker, user_chain.size ? perf_word(user_chain, 0) : branch.to);
        add_user_address(walker, branch.from);
    }
    end_as(walker->stack, count >= SMALLEST_LBR ? QUALITY_CUT_CHAIN_LIMIT : QUALITY_CUT_NO_RULE,
           STACK_BY_NAMES);
}

void stack_walk(struct stack *stack, const struct stack_request *request)
{
    const struct perf_sample *sample = request->sample;
    uint64_t fields = request->attribute->fields;
    struct walker walker = {stack, request};
    stack->sites.count = 0;

    struct slice user_chain = add_kernel_chain(&walker, sample->chain);
    if (request->in_kernel && stack->sites.count == 0 && fields & PERF_FIELD_IP)
        add_kernel_address(&walker, sample->ip);

    if (sample->branches.size && request->attribute->branch_fields & PERF_BRANCH_CALL_STACK) {
        add_branches(&walker, user_chain);
    } else if (fields & PERF_FIELD_USER_STACK && add_unwound(&walker)) {
        return;
    } else if (user_chain.size) {
        add_frame_pointer_chain(&walker, user_chain);
    } else {
        if (!request->in_kernel && fields & PERF_FIELD_IP)
            add_user_address(&walker, sample->ip);
        bool is_kernel_thread = request->in_kernel && request->process->code.count == 0;
        end_as(stack, is_kernel_thread ? QUALITY_CHECKED : QUALITY_CUT_NO_STACK,
               fields & (PERF_FIELD_CHAIN | PERF_FIELD_USER_STACK) ? STACK_SETTLED
                                                                   : STACK_UNCHECKED);
    }
}
