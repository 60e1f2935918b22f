/* Many streams of perf's records into one. */
#include "lib/record/preload_merger.h"

static void pass_round_on(struct merger *merger, struct tributary *stream)
{
    buffer_add(&merger->out, buffer_slice(&stream->round));
    merger->in_round |= stream->round.size > 0;
    stream->round.size = 0;
}

static void take_record(struct merger *merger, struct tributary *stream, struct slice record)
{
    static const struct perf_preamble preamble = {PERF_MAGIC, sizeof preamble};
    struct slice body = perf_body_of(record);
    switch (perf_header_of(record).kind) {
    case PERF_KIND_ATTRIBUTE:
        if (!merger->has_attribute) {
            buffer_add(&merger->out, (struct slice){(const char *)&preamble, sizeof preamble});
            buffer_add(&merger->out, record);
        }
        merger->has_attribute = true;
        break;
    case PERF_KIND_EVENT_UPDATE:
        if (!merger->has_name)
            buffer_add(&merger->out, record);
        merger->has_name = true;
        break;
    case PERF_KIND_FINISHED_ROUND:
        pass_round_on(merger, stream);
        break;
    case PERF_KIND_COMM:
        perf_take(&body, &stream->pid, sizeof stream->pid);
        /* fall through */
    default:
        buffer_add(&stream->round, record);
    }
}

bool merger_feed(struct merger *merger, struct tributary *stream, struct slice bytes)
{
    stream->framer.wants_preamble |= stream->framer.offset == 0;
    while (bytes.size) {
        struct slice record;
        struct error *error = perf_framer_next(&stream->framer, &bytes, &record);
        if (error) {
            error_free(error);
            return false;
        }
        if (record.size)
            take_record(merger, stream, record);
    }
    return true;
}

void merger_end(struct merger *merger, struct tributary *stream)
{
    pass_round_on(merger, stream);
    perf_framer_deinit(&stream->framer);
    buffer_deinit(&stream->round);
}

void merger_end_round(struct merger *merger)
{
    static const struct perf_header end = {PERF_KIND_FINISHED_ROUND, .size = sizeof end};
    if (merger->in_round)
        buffer_add(&merger->out, (struct slice){(const char *)&end, sizeof end});
    merger->in_round = false;
}
