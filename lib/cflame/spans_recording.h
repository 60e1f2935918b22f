/* Between the threads that record events and the one recording that they share. */
#pragma once

#include <stdatomic.h>

#include "lib/cflame/cflame_spans.h"

enum {
    SPANS_BUFFER_EVENTS = 4096
};

enum spans_event_type {
    SPANS_INTERVAL,
    SPANS_INSTANT,
    SPANS_INTEGER,
};

struct spans_event {
    cflame_string kind, label;
    uint32_t recording; /* an event that ends after its recording has stopped is dropped */
    enum spans_event_type type;
    uint64_t first, end; /* in ticks; an integer's first is its value */
    char *arguments;     /* owned; nullptr, or each after its separator */
};

/* Its thread fills an event and then raises `count`. Any thread that holds the lock may write out
 * those below `count`, but only its own lowers that again. */
struct spans_buffer {
    _Atomic uint32_t count;
    uint32_t written; /* this and the next three are under the lock */
    uint32_t thread;
    struct spans_buffer *next, **link;
    struct spans_event events[SPANS_BUFFER_EVENTS];
};

/* Initial-exec saves a call in every span. */
#define SPANS_THREAD_LOCAL thread_local __attribute__((tls_model("initial-exec")))

extern SPANS_THREAD_LOCAL struct spans_buffer *spans_own_buffer;
extern _Atomic bool spans_count_cycles;

/* Gives the calling thread an empty buffer, by making one or by writing out the one that it has.
 * If there is no memory, it fails the recording and returns nullptr. */
struct spans_buffer *spans_renew_buffer(void);

/* Ends the recording with `error`, for flush to report. */
void spans_fail(int error);
