/* Buffered output that makes a file appear whole or not at all.
 *
 * A regular file is written beside its destination and renamed into place, keeping the old file's
 * mode and any symbolic link to it. Devices, pipes and standard output are written in place.
 * Writers append to `buffer` and call output_drain() now and then; the first write error is kept
 * for output_commit(). One thread at a time may use an output. */
#pragma once

#include <sys/types.h>

#include "lib/base/buffer.h"
#include "lib/base/error.h"

enum {
    OUTPUT_BLOCK = 256 << 10
};

struct output {
    struct buffer buffer;
    int fd;          /* -1 when the bytes only collect in `buffer` */
    int failure;     /* errno of the first failed write; later bytes are dropped */
    char *name;      /* for messages */
    char *target;    /* where `temporary` goes when it is whole */
    char *temporary; /* nullptr when writing in place */
};

/* `path` "-" is standard output. `mode` is for a new file, before the umask; an existing file's
 * mode is kept unless `mode` is private to the owner. */
[[nodiscard]] struct error *output_open(struct output *output, const char *path, mode_t mode);

/* Says whether output_open() would work, and leaves nothing behind. */
[[nodiscard]] struct error *output_check(const char *path);

/* An output that only collects its bytes in `buffer`. End it with output_discard(). */
void output_init_memory(struct output *output);

/* Writes all that is buffered. */
void output_flush(struct output *output);

/* Writes what is buffered once that is worth a system call. */
static inline void output_drain(struct output *output)
{
    if (output->buffer.size >= OUTPUT_BLOCK)
        output_flush(output);
}

/* Appends `bytes`, without copying them if they are many. */
void output_write(struct output *output, struct slice bytes);

/* Finishes the file and frees the output, whether or not that works. */
[[nodiscard]] struct error *output_commit(struct output *output);

/* Frees the output and leaves the destination as it was. */
void output_discard(struct output *output);
