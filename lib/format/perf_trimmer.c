/* Makes perf's pipe stream small enough to queue or save. */
#include "lib/format/perf_trimmer.h"

void perf_trimmer_init(struct perf_trimmer *trimmer)
{
    *trimmer = (struct perf_trimmer){.framer.wants_preamble = true};
}

static struct error *add_record(struct perf_trimmer *trimmer, struct slice record,
                                struct buffer *out)
{
    uint32_t kind = perf_header_of(record).kind;
    trimmer->ready |= kind == PERF_KIND_FINISHED_INIT;
    if (kind == PERF_KIND_ATTRIBUTE)
        TRY(perf_events_add(&trimmer->events, perf_body_of(record)));

    int event = kind == PERF_KIND_SAMPLE ? perf_events_find(&trimmer->events, record) : -1;
    struct perf_sample sample;
    if (event >= 0 && perf_sample_read(&sample, &trimmer->events.attributes.items[event], record))
        perf_sample_add_trimmed(out, &sample, record);
    else
        buffer_add(out, record);
    return nullptr;
}

struct error *perf_trimmer_feed(struct perf_trimmer *trimmer, struct slice bytes,
                                struct buffer *out)
{
    static const struct perf_preamble preamble = {PERF_MAGIC, sizeof preamble};
    struct perf_framer *framer = &trimmer->framer;
    while (bytes.size) {
        bool wanted_preamble = framer->wants_preamble;
        buffer_add(out, slice_take(bytes, framer->to_skip));
        struct slice record;
        TRY(perf_framer_next(framer, &bytes, &record));
        if (wanted_preamble && !framer->wants_preamble)
            buffer_add(out, KEY_OF(preamble));
        if (record.size)
            TRY(add_record(trimmer, record, out));
    }
    return nullptr;
}

void perf_trimmer_deinit(struct perf_trimmer *trimmer)
{
    perf_framer_deinit(&trimmer->framer);
    perf_events_deinit(&trimmer->events);
}
