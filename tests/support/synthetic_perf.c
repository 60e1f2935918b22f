/* Writing perf streams by hand. */
#include "tests/support/synthetic_perf.h"

#include <sys/mman.h>

#include "lib/format/perf_records.h"

void synthetic_init(struct synthetic *stream)
{
    *stream = (struct synthetic){.event = 1, .period = 1};
    buffer_add(&stream->bytes, WORDS(PERF_MAGIC, sizeof(struct perf_preamble)));
    synthetic_event(stream, (struct perf_attribute){.source = PERF_SOURCE_SOFTWARE,
                                                    .flags = PERF_FLAG_CONTEXT_SWITCH});
}

static void add_joined(struct synthetic *stream, uint32_t kind, uint16_t misc, struct slice first,
                       struct slice second)
{
    struct buffer body = {0};
    buffer_add(&body, first);
    buffer_add(&body, second);
    synthetic_record(stream, kind, misc, buffer_slice(&body));
    buffer_deinit(&body);
}

void synthetic_event(struct synthetic *stream, struct perf_attribute attribute)
{
    attribute.size = sizeof attribute;
    attribute.flags |= PERF_FLAG_SAMPLE_ID_ALL;
    attribute.fields |= PERF_FIELD_IDENTIFIER | PERF_FIELD_IP | PERF_FIELD_TID | PERF_FIELD_TIME |
                        PERF_FIELD_PERIOD | PERF_FIELD_CHAIN;
    stream->events++;
    add_joined(stream, PERF_KIND_ATTRIBUTE, 0, KEY_OF(attribute), KEY_OF(stream->events));
}

struct synthetic *at(struct synthetic *stream, uint64_t time, int32_t pid, int32_t tid)
{
    stream->time = time;
    stream->task = (struct perf_task){pid, tid};
    return stream;
}

void synthetic_record(struct synthetic *stream, uint32_t kind, uint16_t misc, struct slice body)
{
    bool has_trailer = kind < PERF_KIND_ATTRIBUTE && kind != PERF_KIND_SAMPLE;
    size_t padding = kind == PERF_KIND_COMPRESSED ? 0 : -body.size % 8;
    struct perf_header header = {kind, misc,
                                 sizeof header + body.size + padding + 24 * has_trailer};
    buffer_add(&stream->bytes, KEY_OF(header));
    buffer_add(&stream->bytes, body);
    buffer_add(&stream->bytes, slice_take(WORDS(0), padding));
    if (has_trailer) {
        buffer_add(&stream->bytes, KEY_OF(stream->task));
        buffer_add(&stream->bytes, WORDS(stream->time, stream->event));
    }
}

static struct slice with_nul(const char *text)
{
    return (struct slice){text, strlen(text) + 1};
}

void synthetic_name(struct synthetic *stream, const char *name, bool is_exec)
{
    add_joined(stream, PERF_KIND_COMM, is_exec ? PERF_MISC_COMM_EXEC : 0, KEY_OF(stream->task),
               with_nul(name));
}

static void add_lifetime(struct synthetic *stream, uint32_t kind, int32_t parent)
{
    struct perf_fork fork = {stream->task.pid, parent, stream->task.tid, parent, stream->time};
    synthetic_record(stream, kind, 0, KEY_OF(fork));
}

void synthetic_fork(struct synthetic *stream, int32_t parent)
{
    add_lifetime(stream, PERF_KIND_FORK, parent);
}

void synthetic_exit(struct synthetic *stream)
{
    add_lifetime(stream, PERF_KIND_EXIT, 1);
}

void synthetic_map(struct synthetic *stream, const char *path, uint64_t start, uint64_t size)
{
    struct perf_mmap2 map = {{stream->task, start, size}, .protection = PROT_EXEC};
    add_joined(stream, PERF_KIND_MMAP2, PERF_MISC_USER, KEY_OF(map), with_nul(path));
}

void synthetic_round(struct synthetic *stream)
{
    synthetic_record(stream, PERF_KIND_FINISHED_ROUND, 0, SLICE(""));
}

void synthetic_full_sample(struct synthetic *stream, struct slice chain, struct slice later_fields)
{
    struct buffer body = {0};
    buffer_add(&body, WORDS(stream->event, perf_word(chain, 1)));
    buffer_add(&body, KEY_OF(stream->task));
    buffer_add(&body, WORDS(stream->time, stream->period, chain.size / 8));
    buffer_add(&body, chain);
    add_joined(stream, PERF_KIND_SAMPLE,
               perf_word(chain, 0) == PERF_CHAIN_KERNEL ? PERF_MISC_KERNEL : PERF_MISC_USER,
               buffer_slice(&body), later_fields);
    buffer_deinit(&body);
}

void synthetic_sample(struct synthetic *stream, uint64_t address)
{
    synthetic_full_sample(stream, WORDS(PERF_CHAIN_USER, address), SLICE(""));
}
