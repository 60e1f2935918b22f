/* Sources in, profiles out. */
#include "collapse/perf_stream/stream.h"

#include <inttypes.h>

#include "collapse/perf_stream/advice.h"
#include "collapse/perf_stream/archive.h"
#include "lib/base/clock.h"
#include "lib/symbols/debuginfod.h"

enum {
    MOST_NAMERS = 8
};

#define DOWNLOAD_PATIENCE (2 * SECOND)
#define DOWNLOAD_CHECK (10 * MILLISECOND)

struct perf_stream {
    struct intake intake;
    ARRAY(struct source *) sources; /* nullptr where there is none */
    ARRAY(struct source *) ended;   /* but for records that are held back */
    uint64_t lost_and_taken;
    bool keeps_whole;
    struct archive whole;
};

struct perf_stream *perf_stream_new(const struct perf_stream_setup *setup)
{
    const struct read_options *options = &setup->options;
    struct symbol_options symbols = {
        .symfs = options->perf_stream.symfs,
        .kallsyms = options->perf_stream.kallsyms,
        .no_inline = options->no_inline,
        .lines = setup->detail.lines,
        .live = setup->live,
        .read_privileged = setup->read_privileged,
        .context = setup->context,
    };
    struct selection selection = {options->event_filter, options->wall_clock};
    struct perf_stream *stream = memory_zeroed(1, sizeof *stream);
    stream->keeps_whole = setup->keeps_whole;
    archive_init(&stream->whole, setup->detail);
    stream->intake.is_live = setup->live;
    stream->intake.hold_after = UINT64_MAX;
    replay_init(&stream->intake.replay, &symbols, setup->detail, selection);

    /* Counting is light work beside naming, so it gets no core to itself. */
    unsigned namers = options->threads > 1 ? MIN(options->threads, MOST_NAMERS) : setup->live;
    naming_pool_init(&stream->intake.pool, namers, options->addresses);
    return stream;
}

void perf_stream_free(struct perf_stream *stream)
{
    if (!stream)
        return;
    naming_pool_deinit(&stream->intake.pool);
    for (size_t i = 0; i < stream->sources.count; i++)
        source_free(stream->sources.items[i]);
    for (size_t i = 0; i < stream->ended.count; i++)
        source_free(stream->ended.items[i]);
    ARRAY_FREE(&stream->sources);
    ARRAY_FREE(&stream->ended);
    archive_deinit(&stream->whole);
    replay_deinit(&stream->intake.replay);
    free(stream->intake.command);
    free(stream);
}

void perf_stream_await_exec(struct perf_stream *stream, int32_t pid)
{
    stream->intake.replay.awaited_exec = pid;
}

void perf_stream_limit_time(struct perf_stream *stream, uint64_t from, uint64_t until)
{
    stream->intake.replay.from = from;
    stream->intake.replay.until = until;
}

void perf_stream_hold_after(struct perf_stream *stream, uint64_t time)
{
    stream->intake.hold_after = time;
}

struct source *perf_stream_source(struct perf_stream *stream, unsigned number)
{
    ARRAY_EXTEND(&stream->sources, (size_t)number + 1);
    if (!stream->sources.items[number])
        stream->sources.items[number] = source_new(&stream->intake);
    return stream->sources.items[number];
}

struct error *perf_stream_feed(struct perf_stream *stream, unsigned source, struct slice bytes)
{
    return source_feed(perf_stream_source(stream, source), bytes);
}

static void drain_ended(struct perf_stream *stream)
{
    size_t kept = 0;
    for (size_t i = 0; i < stream->ended.count; i++) {
        struct source *source = stream->ended.items[i];
        source_replay(source, UINT64_MAX);
        if (source->queue.heap.count)
            stream->ended.items[kept++] = source;
        else
            source_free(source);
    }
    stream->ended.count = kept;
}

void perf_stream_end_source(struct perf_stream *stream, unsigned source)
{
    ARRAY_PUSH(&stream->ended, perf_stream_source(stream, source));
    stream->sources.items[source] = nullptr;
    drain_ended(stream);
}

bool perf_stream_work(struct perf_stream *stream)
{
    bool any = false;
    for (size_t i = 0; i < stream->sources.count; i++)
        any |= stream->sources.items[i] && source_replay_quiet(stream->sources.items[i]);
    return any;
}

struct perf_stream_counts perf_stream_counts(const struct perf_stream *stream)
{
    uint64_t as_it_ran = stream->intake.lost_as_it_ran, in_sum = stream->intake.lost_in_sum;
    return (struct perf_stream_counts){stream->intake.samples, MAX(as_it_ran, in_sum)};
}

static void add_notes(struct intake *intake, struct profile *profile)
{
    const struct replay *replay = &intake->replay;
    advice_add(&replay->window, profile);
    if (replay->without_callers)
        profile_note(profile, false,
                     "the samples have no callers; record them with "
                     "`perf record --call-graph dwarf`, or `-g`");
    if (replay->not_unwound)
        profile_note(profile, false,
                     "only 64-bit x86 and Arm stacks can be unwound; record others with "
                     "`--call-graph fp`, or use: perf script -i FILE | cflame-collapse");
    if (intake->throttles)
        profile_note(profile, false,
                     "the kernel paused the sampling because it was too frequent, "
                     "so busy moments count for too little; use a lower rate");
    if (intake->damaged_records)
        profile_note(profile, false, "skipped %" PRIu64 " damaged sample%s",
                     intake->damaged_records, intake->damaged_records == 1 ? "" : "s");
    intake->throttles = intake->damaged_records = 0;
}

static void add_facts(struct perf_stream *stream, uint64_t end, struct profile *profile)
{
    struct replay *replay = &stream->intake.replay;
    struct facts *facts = &profile->facts;
    selection_describe(&replay->selection, profile);
    profile_set_fact(profile, FACT_RECORDER, SLICE("perf"));
    if (stream->intake.command)
        profile_set_fact(profile, FACT_COMMAND, slice_of(stream->intake.command));
    facts->has_samples = true;

    uint64_t start = MAX(replay->start, replay->from);
    if (replay->start && replay->clock_offset)
        facts->start = start + replay->clock_offset;
    if (replay->start && end > start)
        facts->duration = end - start;
    uint64_t lost = perf_stream_counts(stream).lost;
    facts->quality[QUALITY_LOST] = lost - stream->lost_and_taken;
    stream->lost_and_taken = lost;
}

static void replay_until(struct perf_stream *stream, uint64_t until)
{
    stream->intake.hold_after = until;
    for (size_t i = 0; i < stream->sources.count; i++)
        if (stream->sources.items[i])
            source_replay(stream->sources.items[i], until);
    drain_ended(stream);
    stream->intake.hold_after = UINT64_MAX;
}

/* Threads that sleep write no records, so while any is left a live recording lasts until now. */
static uint64_t end_of_recording(const struct intake *intake)
{
    const registry *threads = &intake->replay.tasks.threads;
    for (size_t i = 0; i < threads->count && intake->has_our_clock; i++)
        if (!((const struct thread *)threads->items[i].object)->has_exited)
            return clock_now();
    return intake->replay.now;
}

static void export_window(struct perf_stream *stream, uint64_t end, struct profile *profile)
{
    window_export(&stream->intake.replay.window, &stream->intake.pool, profile);
    add_facts(stream, end, profile);
    add_notes(&stream->intake, profile);
}

struct error *perf_stream_take(struct perf_stream *stream, uint64_t until, struct profile *profile)
{
    struct intake *intake = &stream->intake;
    struct replay *replay = &intake->replay;
    replay_until(stream, until);
    uint64_t end = until == UINT64_MAX ? end_of_recording(intake) : MAX(until, replay->now);
    end = MIN(end, replay->until);
    replay_close_window(replay, end);
    if (stream->keeps_whole)
        archive_add(&stream->whole, intake);
    export_window(stream, end, profile);
    replay_next_window(replay, end);
    return profile_check(profile);
}

/* Only a download that would change the picture is worth the user's time. */
static void await_downloads(struct intake *intake)
{
    if (!intake->is_live || !debuginfod_is_wanted())
        return;
    struct replay *replay = &intake->replay;
    window_finish_names(&replay->window, &intake->pool);
    uint64_t end = clock_now() + DOWNLOAD_PATIENCE;
    while (advice_awaits_download(&replay->window) && clock_now() < end)
        module_set_await_downloads(replay->images.modules, DOWNLOAD_CHECK);
}

struct error *perf_stream_finish(struct perf_stream *stream, struct profile *profile)
{
    struct intake *intake = &stream->intake;
    replay_until(stream, UINT64_MAX);
    intake->replay.until = MIN(intake->replay.until, end_of_recording(intake));
    if (!stream->keeps_whole)
        await_downloads(intake);
    return perf_stream_take(stream, UINT64_MAX, profile);
}

struct error *perf_stream_recall(struct perf_stream *stream, struct profile *profile)
{
    archive_restore(&stream->whole, &stream->intake);
    stream->lost_and_taken = 0;
    await_downloads(&stream->intake);
    export_window(stream, stream->intake.replay.until, profile);
    return profile_check(profile);
}
