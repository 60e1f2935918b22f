/* Collecting perf's binary stream. */
#include "cmd/session/collector.h"
#include "collapse/perf_stream/stream.h"

static struct error *open_stream(const struct collector_setup *setup, void **state)
{
    *state = perf_stream_new(&(struct perf_stream_setup){
        .options = *setup->options,
        .detail = setup->detail,
        .live = true,
        .keeps_whole = setup->keeps_whole,
        .read_privileged = setup->sudo ? sudo_read : nullptr,
        .context = setup->sudo,
    });
    if (setup->held)
        perf_stream_await_exec(*state, setup->held);
    return nullptr;
}

static struct error *feed(void *stream, unsigned source, struct slice bytes)
{
    if (bytes.size)
        return perf_stream_feed(stream, source, bytes);
    perf_stream_end_source(stream, source);
    return nullptr;
}

static struct error *take(void *stream, uint64_t until, struct profile *profile)
{
    return perf_stream_take(stream, until, profile);
}

static struct error *finish(void *stream, struct profile *profile)
{
    return perf_stream_finish(stream, profile);
}

static void close_stream(void *stream)
{
    perf_stream_free(stream);
}

static void limit(void *stream, struct span wanted)
{
    perf_stream_limit_time(stream, wanted.from, wanted.until);
}

static bool work(void *stream)
{
    return perf_stream_work(stream);
}

static struct sample_counts counts(const void *stream)
{
    struct perf_stream_counts so_far = perf_stream_counts(stream);
    return (struct sample_counts){so_far.samples, so_far.lost};
}

static void hold_after(void *stream, uint64_t time)
{
    perf_stream_hold_after(stream, time);
}

static struct error *recall(void *stream, struct profile *profile)
{
    return perf_stream_recall(stream, profile);
}

const struct collector_kind perf_collector = {
    open_stream, feed, take, finish, close_stream, limit, work, counts, hold_after, recall,
};
