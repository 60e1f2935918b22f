/* Bytes into a profile. Each input format has one reader, listed in readers.c. */
#pragma once

#include "collapse/perf_stream/options.h"
#include "lib/base/input.h"
#include "lib/profile/profile.h"

enum {
    READER_HEAD_SIZE = 64 << 10 /* how much of an input decides its format */
};

struct read_options {
    const char *event_filter; /* the event to keep; nullptr chooses one */
    unsigned threads;         /* at least 1 */
    bool no_inline;           /* leave out inlined frames */
    bool wall_clock;          /* count blocked time too, where the input has context switches */
    bool addresses;           /* name unknown code by its address: "[libz.so.1 <4a36>]" */
    bool offsets;             /* keep "+0x1c" on the callers in dtrace and bpftrace stacks */
    bool span_arguments;      /* a span's name has its arguments: "parse(main.c)" */
    bool no_differential;     /* a folded line has one count, even if a number precedes it */
    size_t block_size;        /* how much text a worker takes at a time; 0 for the usual */
    struct perf_stream_options perf_stream;
};

struct reader {
    const char *name; /* for --input-format */

    /* Says whether an input that starts with `head` is in this format. */
    bool (*recognise)(struct slice head);

    /* Reads the whole input into `profile`, which is empty and whose detail says what to keep.
     * Trouble that reading survives becomes a note in the profile. The caller puts the input's name
     * before an error's message. */
    struct error *(*read)(struct input *input, const struct read_options *options,
                          struct profile *profile);
};

/* In the order that they are tried; ends with nullptr. */
extern const struct reader *const readers[];
