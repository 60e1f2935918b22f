/* Joining the streams of a command's processes into one, which can be saved like any of perf's.
 *
 * A process writes a round's samples before the mappings that they need, so its records go on only
 * in whole rounds. All the streams describe the same event, which is passed on once. */
#pragma once

#include "lib/format/perf_records.h"

/* All zeroes has merged nothing. */
struct merger {
    struct buffer out; /* for the caller to take, and to free */
    bool has_attribute, has_name, in_round;
};

/* All zeroes is a stream that has not begun. */
struct tributary {
    struct perf_framer framer;
    struct buffer round;
    int32_t pid; /* as the process knows itself; 0 until it has said */
};

/* Returns false if the bytes are no such stream. */
bool merger_feed(struct merger *merger, struct tributary *stream, struct slice bytes);

/* Passes on the whole records that are left, and frees the stream. */
void merger_end(struct merger *merger, struct tributary *stream);

/* Lets a reader go on with what came before the previous call. */
void merger_end_round(struct merger *merger);
