/* Records that wait to be put in time order. perf empties one CPU's buffer after another, so a
 * sample can arrive before the fork or the mapping that explains it. */
#pragma once

#include "collapse/perf_stream/image.h"

struct queued_record {
    uint64_t time;
    uint64_t arrival; /* keeps the order of records with the same time */
    struct slice bytes;
    char *copy;          /* that `bytes` is in, if they are not borrowed */
    struct image *image; /* a reference to the file that it maps, opened on arrival */
    uint32_t event;
};

/* All zeroes is an empty queue. */
struct queue {
    ARRAY(struct queued_record) heap;
    uint64_t arrivals;
    size_t memory; /* taken by the records and their copies */
};

/* Takes over the record's copy and image. */
void queue_push(struct queue *queue, struct queued_record record);

/* Takes out the oldest record, unless it is later than `until`. The caller releases it. */
bool queue_pop(struct queue *queue, uint64_t until, struct queued_record *record);

void queued_record_release(struct queued_record *record);
void queue_deinit(struct queue *queue);
