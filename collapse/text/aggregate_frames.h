/* The lines of a stack that dtrace or bpftrace printed, leaf first, into frames. */
#pragma once

#include "collapse/text/chain_trail.h"
#include "collapse/text/frame_cache.h"
#include "collapse/text/parser.h"

/* How a tool spells a frame. A `frame` has no blanks around it. */
struct frame_syntax {
    /* Says whether the line, given without its end, is a frame wherever it stands. The digits of an
     * offset must not matter. */
    bool (*is_plain)(struct slice line);
    /* Says whether a stack whose outermost frame is this one is the kernel's. */
    bool (*is_kernel_root)(struct slice frame);
    /* Removes the module and the offset from `*frame`, which leaves the symbol. */
    void (*split)(struct slice *frame, struct slice *module, struct slice *offset);
    bool names_have_modules; /* "module`symbol" */
    bool has_decimal_offsets;
};

/* Reads either the kernel's stacks or the others. Set the first three fields and zero the rest. */
struct aggregate_frames {
    struct text_parser *parser;
    const struct frame_syntax *syntax;
    bool in_kernel;

    frame_list stack; /* the last that was read, outermost first */
    struct chain_trail trail;
    struct frame_cache call_sites; /* by whole lines */
    struct frame_cache functions;  /* by lines without the digits of their offsets */
    frame_list scratch;
};

enum stack_lines {
    LINES_AS_PRINTED, /* whole lines of the parser's block, which may turn out not to be frames */
    LINES_GATHERED,   /* a frame and a line end, again and again, in passing storage */
};

/* Sets `stack`. Returns false if a line as printed is not a plain frame. */
bool aggregate_frames_read(struct aggregate_frames *frames, struct slice lines,
                           enum stack_lines kind);

/* The innermost frame of `line`, without the offset that the options may ask for elsewhere. */
frame_id aggregate_frames_bare_leaf(struct aggregate_frames *frames, struct slice line);

void aggregate_frames_deinit(struct aggregate_frames *frames);
