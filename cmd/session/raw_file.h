/* The file of --save-raw. It holds the program's stack memory, so only its owner may read it. */
#pragma once

#include <zstd.h>

#include "lib/base/output.h"

/* All zeroes is a file that was not asked for, with which every call does nothing. */
struct raw_file {
    bool is_open;
    struct output output;
    ZSTD_CCtx *compressor;
};

/* `level` is zstd's, or 0 not to compress. */
[[nodiscard]] struct error *raw_file_open(struct raw_file *file, const char *path, unsigned level);

/* A write error is kept for raw_file_commit(). */
void raw_file_write(struct raw_file *file, struct slice bytes);

[[nodiscard]] struct error *raw_file_commit(struct raw_file *file);

/* Discards a file that was not committed. */
void raw_file_deinit(struct raw_file *file);
