/* The data block in which an SVG or HTML flame graph keeps its whole profile. docs/svg-format.md
 * describes it. Files of version 1 must stay readable, so names and numbers here never change. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/base/cursor.h"
#include "lib/base/error.h"

enum {
    SVG_BLOCK_VERSION = 1,
    SVG_BLOCK_LIMIT = 256 << 20, /* unpacked */
};

#define SVG_SECTION_FACTS "facts"
#define SVG_SECTION_STRINGS "strings"
#define SVG_SECTION_MODULES "modules"
#define SVG_SECTION_THREADS "threads"
#define SVG_SECTION_FRAMES "frames"
#define SVG_SECTION_CLIMBS "tree.climbs"
#define SVG_SECTION_NODE_FRAMES "tree.frames"
#define SVG_SECTION_WEIGHTS "tree.weights"
#define SVG_SECTION_SAMPLES "tree.samples"
#define SVG_SECTION_BASELINE_WEIGHTS "baseline.weights"
#define SVG_SECTION_BASELINE_SAMPLES "baseline.samples"
#define SVG_SECTION_TIMELINE "timeline"

/* Facts besides those that the model has names for. */
#define SVG_FACT_UNIT "unit"
#define SVG_FACT_SCALE "scale"
#define SVG_FACT_HAS_SAMPLES "has_samples"
#define SVG_FACT_WALL_CLOCK "wall_clock"
#define SVG_FACT_DIFFERENTIAL "differential"
#define SVG_FACT_REVERSED "reversed"
#define SVG_FACT_SPANS "spans"
#define SVG_FACT_FREQUENCY "frequency"
#define SVG_FACT_START "start"
#define SVG_FACT_DURATION "duration"
#define SVG_FACT_RUNS "runs"
#define SVG_FACT_BASELINE_RUNS "baseline_runs"
#define SVG_FACT_GROUP_BY "group_by"
#define SVG_FACT_THREADS_APART "threads_apart"

/* A text is its size and its bytes. */
static inline void svg_block_add_text(struct buffer *out, struct slice text)
{
    buffer_add_varint(out, text.size);
    buffer_add(out, text);
}

static inline struct slice svg_block_text(struct cursor *cursor)
{
    return cursor_bytes(cursor, cursor_varint(cursor));
}

/* A block is a list of pairs of texts, a name and a value; so is its section of facts. */
void svg_block_add_pair(struct buffer *out, const char *name, struct slice value);

/* The value is in decimal. */
void svg_block_add_number_pair(struct buffer *out, const char *name, uint64_t value);

/* Adds `*body` as a section and empties it. */
void svg_block_add_section(struct buffer *block, const char *name, struct buffer *body);

/* Says whether `pairs` ends where a pair ends. */
bool svg_block_is_whole(struct slice pairs);

/* The value of the first pair with this name; empty if there is none. */
struct slice svg_block_find(struct slice pairs, const char *name);

/* Appends the block as an XML element. The bytes do not depend on `threads`. */
[[nodiscard]] struct error *svg_block_pack(struct buffer *out, struct slice block,
                                           unsigned threads);

/* Says whether a file that starts with `head` is SVG or HTML, with or without a block. */
bool svg_block_is_markup(struct slice head);

/* Finds the element in a whole file, and puts its block in the empty buffer `block`. */
[[nodiscard]] struct error *svg_block_unpack(struct buffer *block, struct slice file);

/* The error for a block that makes no sense. */
[[nodiscard]] struct error *svg_block_damaged(const char *cause);
