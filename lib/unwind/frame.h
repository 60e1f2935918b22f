/* The state of a thread in one frame: its registers, and the copy of its stack. */
#pragma once

#include "lib/unwind/cpu.h"

struct unwind_frame {
    uint64_t pc;
    uint64_t registers[UNWIND_REGISTERS];
    uint32_t known;      /* a bit for each register that has a value */
    bool is_interrupted; /* `pc` has yet to run, rather than being a return address */
    bool sp_is_rough;    /* the stack pointer is only known to be no lower than its value */
};

struct unwind_memory {
    uint64_t start; /* the address of the first byte: the stack pointer when sampled */
    struct slice bytes;
    bool ran_out; /* a read went past the end */
};

static inline bool unwind_knows(const struct unwind_frame *frame, uint64_t number)
{
    return number < UNWIND_REGISTERS && (frame->known >> number & 1);
}

static inline void unwind_set(struct unwind_frame *frame, unsigned number, uint64_t value)
{
    frame->registers[number] = value;
    frame->known |= UINT32_C(1) << number;
}

/* Reads a word of the stack. Leaves `*value` alone if that was not copied. */
static inline bool unwind_read(struct unwind_memory *memory, uint64_t address, uint64_t *value)
{
    uint64_t offset = address - memory->start;
    if (UNLIKELY(offset >= memory->bytes.size || memory->bytes.size - offset < sizeof *value)) {
        memory->ran_out |= address >= memory->start;
        return false;
    }
    memcpy(value, memory->bytes.data + offset, sizeof *value);
    return true;
}
