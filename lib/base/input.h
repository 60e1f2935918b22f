/* A stream of bytes from a file or standard input, which can be looked at before it is read.
 * One thread at a time may use an input. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/base/error.h"

struct input {
    const char *name; /* for messages */
    int fd;
    struct buffer ahead; /* bytes that were peeked at */
    size_t ahead_used;
};

/* `path` "-" is standard input. `path` must outlive the input. */
MUST_USE struct error *input_open(struct input *input, const char *path);

/* Sets `*head` to the next `size` bytes, or all that remain, without consuming them. They are valid
 * until the next call. */
MUST_USE struct error *input_peek(struct input *input, size_t size, struct slice *head);

/* Reads `size` bytes into `into`. `*got` is less only at the end of the input. */
MUST_USE struct error *input_read(struct input *input, void *into, size_t size, size_t *got);

void input_close(struct input *input);
