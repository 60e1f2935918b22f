/* One entry of a dtrace aggregation or a bpftrace map: keys, which may be stacks, and a value. */
#pragma once

#include "collapse/text/aggregate_frames.h"

/* One of an entry's stacks. */
struct aggregate_stack {
    size_t start, count; /* in the entry's frames */
    bool in_kernel;
    frame_id leaf; /* for when no other stack goes on top */
};

/* A text parser for such entries. */
struct aggregate_parser {
    struct text_parser base;
    struct aggregate_frames readers[2]; /* by whether in the kernel */
    struct buffer outermost; /* the last stack's last line, which the next one often has too */
    bool outermost_is_kernels;
    struct frame_cache roots; /* by keys; in place of frames, a node and a thread */

    /* The entry so far: */
    struct buffer gathered; /* the lines of a stack that has not ended */
    ARRAY(struct aggregate_stack) stacks;
    frame_list frames;
    struct buffer name;
    int32_t ids[2];
    unsigned id_count;
    bool has_keys;

    /* The entry before: */
    frame_list path, spare_path;
    ARRAY(node_id) nodes; /* its root, and then the node of each frame of its path */
};

void aggregate_begin_block(struct aggregate_parser *parser, const struct frame_syntax *syntax);
void aggregate_end_block(struct aggregate_parser *parser);

static inline bool aggregate_has_frames(const struct aggregate_parser *parser)
{
    return parser->gathered.size || parser->stacks.count;
}

/* Takes a whole stack at once, which is the quick way. `lines` are whole lines of the block.
 * Returns false, and takes nothing, unless all are plain frames and no stack is under way. */
bool aggregate_add_stack(struct aggregate_parser *parser, struct slice lines);

/* Takes a stack of any layout frame by frame, leaf first. A frame has no blanks around it. */
void aggregate_add_frame(struct aggregate_parser *parser, struct slice frame);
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
