/* A file that another process is still writing, read a piece at a time. It may appear late, and it
 * may be started afresh. Not thread-safe. */
#pragma once

#include <sys/stat.h>

#include "lib/symbols/options.h"

/* Set the first three fields, and leave the rest zero. */
struct growing_file {
    const struct symbol_options *options;
    char *path;          /* owned */
    uint64_t not_before; /* wall-clock seconds: a file last written earlier is someone else's */

    struct buffer unused; /* read, but not yet taken with growing_file_consume() */
    uint64_t offset;      /* of the end of that */
    struct buffer last;   /* the bytes just before `offset`, by which to notice a fresh start */
    struct stat status;   /* when it was last read to its end */
};

enum growth {
    GROWTH_NONE,
    GROWTH_MORE,
    GROWTH_AFRESH /* `unused` now begins at the start of the file */
};

/* Adds the next piece to `unused`. Call it until there is no growth. */
enum growth growing_file_read(struct growing_file *file);

void growing_file_consume(struct growing_file *file, size_t size);
void growing_file_deinit(struct growing_file *file);
