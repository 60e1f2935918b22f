/* Taking perf's records apart: where each one ends, which event it belongs to, and its fields. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/base/error.h"
#include "lib/base/interner.h"
#include "lib/format/perf.h"

/* ---- Framing ---- */

/* Cuts bytes that arrive in pieces of any size into records. All zeroes is a framer for bare
 * records; set `wants_preamble` for a stream in the pipe layout. */
struct perf_framer {
    bool wants_preamble;
    uint64_t offset;       /* of the next record, for messages */
    uint64_t to_skip;      /* of a payload that follows its record */
    struct buffer partial; /* the start of a record that the last piece cut off */
};

/* Takes the next whole record, with its header, off `*bytes`. It is valid until the next call, and
 * empty once `*bytes` is used up. */
[[nodiscard]] struct error *perf_framer_next(struct perf_framer *framer, struct slice *bytes,
                                             struct slice *record);

/* Whether the bytes so far end inside a record. */
bool perf_framer_is_cut_short(const struct perf_framer *framer);

void perf_framer_deinit(struct perf_framer *framer);

static inline struct perf_header perf_header_of(struct slice record)
{
    struct perf_header header;
    memcpy(&header, record.data, sizeof header);
    return header;
}

static inline struct slice perf_body_of(struct slice record)
{
    return slice_skip(record, sizeof(struct perf_header));
}

/* Copies the start of `*bytes` into a struct of this format and moves past it. Returns false if
 * there are too few bytes. */
bool perf_take(struct slice *bytes, void *into, size_t size);

/* ---- Events ---- */

/* The attributes of one stream, numbered from 0. All zeroes is an empty table. */
struct perf_events {
    ARRAY(struct perf_attribute) attributes;
    struct interner ids;
    ARRAY(uint32_t) event_by_id;
};

/* Adds the event that the body of a PERF_KIND_ATTRIBUTE record describes. */
[[nodiscard]] struct error *perf_events_add(struct perf_events *events, struct slice body);

/* Return the number of an event, or -1 if there is no such event. */
int perf_events_find_id(const struct perf_events *events, uint64_t id);
int perf_events_find(const struct perf_events *events, struct slice record);

void perf_events_deinit(struct perf_events *events);

/* ---- Fields ---- */

/* The slices point into the record, and need not be aligned. Absent fields are zero or empty, but
 * absent ids of tasks are -1. */
struct perf_sample {
    struct perf_task task;
    uint64_t ip, time, id, period;
    struct slice counters; /* PERF_FIELD_READ */
    struct slice chain, branches;
    enum perf_abi abi;
    struct slice registers;
    struct slice stack;      /* the part that is used */
    struct slice stack_room; /* all of it */
};

/* Reads a sample, or the trailer of another of the kernel's records. Returns false if the record is
 * too short for its fields. */
bool perf_sample_read(struct perf_sample *sample, const struct perf_attribute *attribute,
                      struct slice record);

struct perf_counter {
    uint64_t value, id;
};

/* Takes the next of a sample's counters, whose `format` must have PERF_READ_ID. */
bool perf_counter_next(struct slice *counters, uint64_t format, struct perf_counter *counter);

/* The 64-bit word at `index`, which must be in range. */
static inline uint64_t perf_word(struct slice words, size_t index)
{
    uint64_t word;
    memcpy(&word, words.data + index * sizeof word, sizeof word);
    return word;
}

/* Appends `record`, from which `sample` was read, without the unused part of its stack. */
void perf_sample_add_trimmed(struct buffer *out, const struct perf_sample *sample,
                             struct slice record);
