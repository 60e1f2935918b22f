/* A stream of bytes from a file or standard input, which can be looked at before it is read.
 * One thread at a time may use an input. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/base/error.h"

struct input;

/* Bytes that are made from another input's, as by decompression. */
struct input_filter {
    /* As input_read(). */
    struct error *(*read)(struct input_filter *filter, char *into, size_t size, size_t *got);
    void (*close)(struct input_filter *filter);
};

/* Hears how far into its file an input is. `size` is 0 for a pipe. */
struct input_watcher {
    void (*moved)(struct input_watcher *watcher, uint64_t position, uint64_t size);
};

struct input {
    const char *name;    /* for messages */
    int fd;              /* -1 if there is a filter */
    struct relay *relay; /* for a pipe */
    struct input_filter *filter;
    struct input_watcher *watcher; /* may be nullptr */
    uint64_t position;             /* of `fd` */
    uint64_t size;                 /* of a regular file when it was opened; otherwise 0 */
    bool ended;
    struct buffer ahead; /* bytes that were peeked at */
    size_t ahead_used;
};

/* `path` "-" is standard input. `path` must outlive the input. */
[[nodiscard]] struct error *input_open(struct input *input, const char *path);

/* Reads from `fd`, which the input now owns. `name` must outlive the input. */
void input_adopt(struct input *input, int fd, const char *name);

/* Sets `*head` to the next `size` bytes, or all that remain, without consuming them. They are valid
 * until the next call. */
[[nodiscard]] struct error *input_peek(struct input *input, size_t size, struct slice *head);

/* Consumes bytes that the last peek gave. */
static inline void input_consume(struct input *input, size_t size)
{
    input->ahead_used += size;
}

/* Reads `size` bytes into `into`. `*got` is less only at the end of the input. A file that shrinks
 * meanwhile is an error. */
[[nodiscard]] struct error *input_read(struct input *input, void *into, size_t size, size_t *got);

/* Steps over the next `size` bytes and sets `*position` to where they are, if input_read_at() can
 * fetch them later. That lets several threads copy from one file at once. */
bool input_defer(struct input *input, size_t size, uint64_t *position);

/* Any thread may call this at any time. */
[[nodiscard]] struct error *input_read_at(const struct input *input, void *into, size_t size,
                                          uint64_t position);

void input_close(struct input *input);
