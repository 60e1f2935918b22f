/* Where to look for symbols, and what to get from them. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/base/error.h"

/* All zeroes gives inline frames without lines, for a recording that has ended. The strings must
 * outlive whatever is made with the options. */
struct symbol_options {
    const char *symfs;    /* a folder that stands for the recorded machine's root */
    const char *kallsyms; /* a copy of the recorded kernel's symbol list */
    bool no_inline;       /* only the function that holds the address; DWARF may stay unread */
    bool lines;           /* file and line for each frame */

    /* The recording is being made now, on this machine: process ids are those in /proc, the kernel
     * is the running one, and nothing waits for a download. */
    bool live;

    /* Samples are not timed by CLOCK_MONOTONIC, so their times compare only with each other. */
    bool has_other_clock;

    /* Appends a file that this user may not read, by way of sudo for instance. May be nullptr. It
     * is called from any thread, and only after a refusal: for /proc/kallsyms, a JIT map, or a
     * binary that a live process has mapped. */
    struct error *(*read_privileged)(void *context, const char *path, struct buffer *contents);
    void *context;
};
