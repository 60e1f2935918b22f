/* What the text readers share: parsing blocks on several threads, each into its own profile, and
 * summing up the lines that could not be read. */
#pragma once

#include "collapse/reader.h"
#include "lib/base/blocks.h"

struct skipped_lines {
    uint64_t count;
    uint64_t offset; /* of the first */
    size_t number;   /* of the first, or 0 if it is too far in to have been counted */
    struct buffer text;
};

struct turn_time {
    uint64_t turn, time;
};

/* One thread's state. A format's own parser starts with this, and is all zeroes otherwise. */
struct text_parser {
    const struct read_options *options;
    const void *context;
    struct profile profile;
    struct block block;
    struct skipped_lines skipped;
    uint64_t turn;
    ARRAY(struct turn_time) times;
    struct error *error; /* setting it stops all reading */
};

struct text_format {
    size_t parser_size;
    boundary_finder *last_boundary;
    void (*parse)(struct text_parser *parser, struct slice block);
    /* Optional. Sees all the parsers once the input has ended, before their profiles are joined.
     * The facts and notes that it puts in `summary` become those of the whole. */
    struct error *(*settle)(struct text_parser **parsers, unsigned count, struct profile *summary);
    void (*deinit)(struct text_parser *parser);
};

/* Does a reader's work. Every parser, and the boundary finder, gets `context`. Blocks are parsed in
 * order by one parser if the options ask for blocked time. */
[[nodiscard]] struct error *text_read(const struct text_format *format, const void *context,
                                      struct input *input, const struct read_options *options,
                                      struct profile *profile);

/* Where a byte of the current block is in the input. */
static inline uint64_t parser_offset(const struct text_parser *parser, const char *at)
{
    return parser->block.offset + (uint64_t)(at - parser->block.text.data);
}

/* Counts a line of the current block as unreadable. */
void parser_skip(struct text_parser *parser, struct slice line);

/* Stops reading, because of the line that holds `at`. Takes the error. */
void parser_fail(struct text_parser *parser, const char *at, struct error *error);

/* Fails the parser, and returns false, if `depth` frames are too many for the stack at `at`. */
bool parser_check_depth(struct text_parser *parser, const char *at, size_t depth);

/* Counts stacks that end at the moment's node, and gives them their place in the timeline, if there
 * is one. `profile` is the parser's, or one that will be merged into it. */
static inline void parser_count(struct text_parser *parser, struct profile *profile,
                                struct moment moment, uint64_t samples)
{
    profile_add(profile, moment.node, (struct tally){moment.weight, samples});
    if (!profile->detail.timeline)
        return;
    /* Until the profiles are joined, a moment's time is its turn in the input. A block has fewer
     * moments than bytes. */
    parser->turn = MAX(parser->turn + 1, parser->block.offset + 1);
    ARRAY_PUSH(&parser->times, (struct turn_time){parser->turn, moment.time});
    moment.time = parser->turn;
    ARRAY_PUSH(&profile->timeline, moment);
}

/* For a boundary finder: takes the last whole line off `*text`, without its line end. Returns false
 * once what is left may be only part of a line. */
bool text_take_last_line(struct slice *text, struct slice *line);
