/* Writing perf streams by hand. Events are numbered from 1 in the order added, which is their id.
 */
#pragma once

#include "lib/base/buffer.h"
#include "lib/format/perf.h"

/* The bytes of some 64-bit words. */
#define WORDS(...)                                                                                 \
    ((struct slice){(const char *)(uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__})})

struct synthetic {
    struct buffer bytes;
    uint64_t events;

    /* For the records that follow: */
    struct perf_task task;
    uint64_t time, event, period;
};

/* Starts a stream with one event, cpu-clock, whose samples weigh 1. */
void synthetic_init(struct synthetic *stream);

/* Samples have an id, an address, a task, a time, a period, a chain and any later fields asked for.
 */
void synthetic_event(struct synthetic *stream, struct perf_attribute attribute);

/* Says which thread the next records are about, and when. Returns `stream`. */
struct synthetic *at(struct synthetic *stream, uint64_t time, int32_t pid, int32_t tid);

/* Adds the trailer, if the kind has one. */
void synthetic_record(struct synthetic *stream, uint32_t kind, uint16_t misc, struct slice body);

void synthetic_name(struct synthetic *stream, const char *name, bool is_exec);
void synthetic_fork(struct synthetic *stream, int32_t parent);
void synthetic_exit(struct synthetic *stream);
void synthetic_map(struct synthetic *stream, const char *path, uint64_t start, uint64_t size);
void synthetic_round(struct synthetic *stream);

/* `chain` starts with its mark. `later_fields` follow it. */
void synthetic_full_sample(struct synthetic *stream, struct slice chain, struct slice later_fields);

/* A sample in user space with no callers. */
void synthetic_sample(struct synthetic *stream, uint64_t address);
