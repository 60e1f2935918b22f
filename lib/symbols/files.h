/* Reading files whose names come from a recording, and so may be anything by now. */
#pragma once

#include <sys/stat.h>

#include "lib/base/buffer.h"
#include "lib/base/byte_order_mark.h"

/* Opens for reading, with any extra `flags`, or returns -1 with errno set. A device or a pipe is
 * never opened, since that could block or have effects: it gives ENOEXEC. */
int file_open_regular(const char *path, int flags, struct stat *status);

/* Appends all that can be read from `fd`, then closes it. False, with errno set, if that fails or
 * if `fd` is negative. */
bool file_read_and_close(int fd, struct buffer *contents);

bool file_is_same(const struct stat *a, const struct stat *b);

/* The same file, with the same size and modification time. */
bool file_is_unchanged(const struct stat *a, const struct stat *b);

/* The folders of perf's build-id cache and of debuginfod's downloads, which the caller frees. */
char *perf_cache_folder(void);
char *debuginfod_cache_folder(void);

/* Makes each carriage return a line feed, for readers that skip empty lines. */
void unify_line_ends(struct buffer *text);

/* A line without the blanks around it, or the byte order mark that an editor may have put first. */
static inline struct slice trim_line(struct slice line)
{
    return slice_trim(skip_byte_order_mark(line));
}

/* The hexadecimal number at the start of `*text`, with or without "0x", which is taken off along
 * with the blanks after it. False if there is none, or if something else follows it. */
bool take_hex_field(struct slice *text, uint64_t *value);
