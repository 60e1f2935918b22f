/* One entry of a dtrace aggregation or a bpftrace map: keys, which may be stacks, and a value. */
#pragma once

#include "collapse/text/frame_cache.h"
#include "collapse/text/parser.h"

/* How a tool spells a frame. The text has no blanks around it. */
struct frame_syntax {
    /* Says whether a stack whose outermost frame is this one is the kernel's. */
    bool (*is_kernel_root)(struct slice frame);
    /* Removes the module and the offset from `*frame`, which leaves the symbol. */
    void (*split)(struct slice *frame, struct slice *module, struct slice *offset);
    bool names_have_modules; /* "module`symbol" */
};

/* A text parser for such entries. */
struct aggregate_parser {
    struct text_parser base;
    const struct frame_syntax *syntax;

    /* The entry so far: */
    ARRAY(struct slice) frames; /* each stack leaf first, and then an empty slice */
    struct buffer name;
    int32_t ids[2];
    unsigned id_count;
    bool has_keys;

    struct frame_cache caches[2][2]; /* by whether in the kernel, and whether with the offset */
    frame_list scratch;
};

static inline void aggregate_add_frame(struct aggregate_parser *parser, struct slice frame)
{
    ARRAY_PUSH(&parser->frames, frame);
}

void aggregate_end_stack(struct aggregate_parser *parser);

/* A key that is no stack. Text names the thread, and the first two numbers are its pid and tid. */
void aggregate_add_key(struct aggregate_parser *parser, struct slice key);

/* Removes and returns the whole number, perhaps negative, that `*text` ends with. */
struct slice aggregate_take_value(struct slice *text);

/* Counts the entry, user stacks below kernel ones, and starts the next. A negative value has no
 * width, so its entry is dropped with a note. */
void aggregate_count(struct aggregate_parser *parser, struct slice value);

/* Drops an entry that has no value, with a note. */
void aggregate_abandon(struct aggregate_parser *parser);

void aggregate_deinit(struct text_parser *base);
