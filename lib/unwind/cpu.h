/* What the unwinder knows about each kind of CPU. All of them are built on every machine, since a
 * recording may be read anywhere. Registers go by their DWARF numbers. */
#pragma once

#include "lib/base/slice.h"

enum {
    UNWIND_REGISTERS = 32,
    UNWIND_MOST_PRESERVED = 12,
    UNWIND_CODE_WINDOW = 12, /* bytes of code that are enough to recognise an instruction pattern */
};

/* Where a function keeps its return address while it has no frame of its own. */
enum unwind_frameless {
    FRAMELESS_NO,          /* as far as is known, it has a frame */
    FRAMELESS_IN_REGISTER, /* the link register */
    FRAMELESS_AT_TOP,      /* of the stack */
    FRAMELESS_BELOW_TOP,   /* under one word */
};

/* Where the kernel saves the interrupted registers, from the stack pointer of the code that returns
 * from a signal handler. */
struct unwind_signal_layout {
    struct slice code; /* by which that is recognised */
    uint16_t pc;
    uint16_t registers[UNWIND_REGISTERS]; /* 0 for one that is not saved */
};

struct unwind_cpu {
    unsigned machine; /* as in an ELF header */
    uint8_t stack_pointer, frame_pointer, return_address;

    /* The registers that a call preserves; the first two are the return address and the frame
     * pointer. */
    uint8_t preserved[UNWIND_MOST_PRESERVED];
    uint8_t preserved_count;

    /* A call leaves its return address in a register. The frame record may then lie anywhere in the
     * frame, and the address in it may be signed. */
    bool has_link_register;

    struct unwind_signal_layout signal;

    /* Judges code that has no unwind rules by the instructions that it is about to run. */
    enum unwind_frameless (*frameless)(struct slice code);
};

extern const struct unwind_cpu unwind_x86_64, unwind_aarch64;
