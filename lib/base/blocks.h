/* Text handed out in blocks of whole records, to any number of threads at once. */
#pragma once

#include <pthread.h>

#include "lib/base/input.h"

enum {
    LONGEST_LINE = 16 << 20
};

/* Returns the offset in `text` of the last line that surely starts a record, or 0. The text may
 * start and end in the middle of a line. */
typedef size_t boundary_finder(const void *context, struct slice text);

struct block_source {
    struct input *input;
    size_t block_size;
    size_t most_block_size; /* long records make `block_size` grow, up to this */
    size_t most_lines;      /* in one record */
    boundary_finder *last_boundary;
    const void *context;

    /* Set by blocks_init(): */
    pthread_mutex_t lock;
    struct buffer carried; /* the start of the next block */
    uint64_t offset;
    bool ended;
};

/* All zeroes is ready for use. Release `storage` afterwards. */
struct block {
    struct slice text;
    uint64_t offset; /* of `text` in the input */
    struct buffer storage;
};

void blocks_init(struct block_source *source);
void blocks_deinit(struct block_source *source);

/* Replaces `block` with the next one, which is empty at the end. An error ends the source. */
[[nodiscard]] struct error *blocks_next(struct block_source *source, struct block *block);

/* Ends the source early. */
void blocks_stop(struct block_source *source);
