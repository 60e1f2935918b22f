/* The body of a request to Pyroscope's Push API, and the server's default limits on it. */
#pragma once

#include "lib/base/buffer.h"

enum {
    PUSH_MOST_STACKS = 16000,
    PUSH_MOST_BYTES = 1900000,  /* the server's burst is 2 MB, and counts the labels too */
    PUSH_OLDEST_SECONDS = 3600, /* since a profile's start */
    PUSH_MOST_LABELS = 30,
    PUSH_LONGEST_LABEL_NAME = 1024,
    PUSH_LONGEST_LABEL_VALUE = 2048,
    PUSH_LONGEST_STRING = 65535, /* the server cuts by bytes, and then refuses a split character */
};

/* Both are valid UTF-8. */
struct push_label {
    char *name, *value;
};

typedef ARRAY(struct push_label) push_labels;

/* Appends a gzipped request that holds one pprof message under a new id. The id is part of the
 * bytes, so it stays the same however often they are sent. */
void push_request_add(struct buffer *out, const push_labels *labels, struct slice pprof);
