/* Unpacking and ordering one stream of records. */
#include "collapse/perf_stream/source.h"

#include <zstd.h>

#include "collapse/perf_stream/dating.h"
#include "collapse/perf_stream/mapped_file.h"
#include "lib/base/clock.h"
#include "lib/base/cursor.h"

enum {
    QUEUE_LIMIT =
        128 << 20, /* past it the oldest records go on, whether or not their turn is sure */
    UNPACK_BLOCK = 256 << 10,
    LOST_BY_FILTER = 1 << 15,
};

/* More than twice as long as a recorder may keep records to itself. */
#define QUIET_TIME (600 * MILLISECOND)

struct source *source_new(struct intake *intake)
{
    struct source *source = memory_zeroed(1, sizeof *source);
    source->intake = intake;
    source->strand.framer.wants_preamble = true;
    return source;
}

void strand_deinit(struct strand *strand)
{
    perf_framer_deinit(&strand->framer);
    perf_framer_deinit(&strand->unpacked_framer);
    ZSTD_freeDCtx(strand->unpacker);
}

void source_free(struct source *source)
{
    if (!source)
        return;
    queue_deinit(&source->queue);
    description_deinit(&source->description);
    ARRAY_FREE(&source->uses.by_event);
    strand_deinit(&source->strand);
    buffer_deinit(&source->unpacked);
    buffer_deinit(&source->trimmed);
    free(source);
}

/* ---- Going out ---- */

static void replay_one(struct source *source, struct queued_record *record)
{
    struct origin origin = {&source->description, &source->uses, source->cpu};
    replay_record(&source->intake->replay, &origin, record);
    queued_record_release(record);
}

bool source_replay(struct source *source, uint64_t until)
{
    struct intake *intake = source->intake;
    struct queued_record record;
    bool any = false;
    intake->replay.images.batch += intake->is_live;
    while (queue_pop(&source->queue, MIN(until, intake->hold_after), &record) ||
           (source->queue.memory > QUEUE_LIMIT && queue_pop(&source->queue, UINT64_MAX, &record))) {
        replay_one(source, &record);
        any = true;
    }
    window_submit(&intake->replay.window, &intake->pool);
    return any;
}

bool source_replay_quiet(struct source *source)
{
    uint64_t now = clock_now(), until = source->newest_when_checked;
    if (now - source->checked < QUIET_TIME || (source->has_rounds && source->in_round))
        return false;
    source->checked = now;
    source->newest_when_checked = source->strand.newest;
    return source_replay(source, until);
}

/* A round is one pass over all the buffers. Whatever was missed in one is read in the next, so
 * after that, nothing is missing up to the newest time of the first. */
static void finish_round(struct source *source)
{
    source_replay(source, source->round_end);
    source->round_end = source->strand.newest;
    source->has_rounds = true;
    source->in_round = false;
}

/* ---- Coming in ---- */

/* The kernel's list of symbols is slow to read, so that starts as soon as it is known to be wanted.
 */
static void prepare_kernel_names(struct source *source)
{
    struct images *images = &source->intake->replay.images;
    const struct perf_events *events = &source->description.events;
    for (size_t i = 0; i < events->attributes.count && !images->kernel_in_use; i++) {
        if (!(events->attributes.items[i].flags & PERF_FLAG_EXCLUDE_KERNEL)) {
            images->kernel_in_use = true;
            naming_pool_prepare(&source->intake->pool, images->kernel);
        }
    }
}

/* Acts on the description, which is whole by the time that the kernel's records begin. */
static struct error *begin_events(struct source *source)
{
    struct intake *intake = source->intake;
    struct description *description = &source->description;
    const struct perf_attribute *first = description->events.attributes.items;
    if (source->uses.by_event.count == description->events.attributes.count)
        return nullptr;
    source->cpu = description_cpu(description);
    bool is_monotonic = first->flags & PERF_FLAG_USE_CLOCK && first->clock == CLOCK_MONOTONIC;
    intake->replay.images.options.has_other_clock = !is_monotonic;
    if (intake->is_live && is_monotonic) {
        intake->has_our_clock = true;
        description->clock_offset = clock_read(CLOCK_REALTIME) - clock_now();
    }
    if (!intake->command && description->command && !intake->is_live)
        intake->command = memory_copy_string(description->command);
    intake->replay.clock_offset = description->clock_offset;
    intake->replay.is_local = intake->is_live || dating_is_local(description);
    intake->replay.written = description->file_written ?: UINT64_MAX;
    return selection_extend(&intake->replay.selection, description, &source->uses);
}

static void date(struct source *source, uint64_t first_time)
{
    dating_note_first_time(&source->description, first_time);
    source->intake->replay.least_offset = source->description.least_offset;
}

static struct error *begin_recording(struct source *source)
{
    struct intake *intake = source->intake;
    TRY(begin_events(source));
    if (intake->has_our_clock && !intake->replay.start)
        intake->replay.start = intake->replay.from ?: clock_now();
    return nullptr;
}

/* perf's own name for the child that is about to become the workload would otherwise stick to the
 * samples that are taken during its exec. */
static void foresee_exec(struct source *source, struct slice record)
{
    struct slice body = perf_body_of(record);
    struct perf_task task;
    if (!(perf_header_of(record).misc & PERF_MISC_COMM_EXEC) ||
        !perf_take(&body, &task, sizeof task))
        return;
    struct thread *thread =
        registry_find(&source->intake->replay.tasks.threads, (uint32_t)task.tid);
    if (thread && strcmp(thread->identity.name, "perf-exec") == 0)
        thread_rename(thread, slice_split(&body, '\0'));
}

static void count_arrival(struct source *source, uint32_t event, const struct perf_sample *sample)
{
    const struct replay *replay = &source->intake->replay;
    int use = source->uses.by_event.items[event];
    if (use >= 0 && replay->selection.events.items[use].kept && sample->time >= replay->from &&
        sample->time <= replay->until)
        atomic_fetch_add_explicit(&source->intake->samples, 1, memory_order_relaxed);
}

/* Does what cannot wait for the record's turn, and says whether anything is left for that. */
static bool welcome(struct source *source, struct queued_record *record,
                    const struct perf_sample *sample)
{
    struct intake *intake = source->intake;
    struct perf_header header = perf_header_of(record->bytes);
    struct cursor body = cursor_over(perf_body_of(record->bytes));
    struct mapped_file file;
    switch (header.kind) {
    case PERF_KIND_SAMPLE:
        count_arrival(source, record->event, sample);
        return true;
    case PERF_KIND_MMAP:
    case PERF_KIND_MMAP2:
        if (!mapped_file_read(&file, record->bytes))
            return false;
        record->image =
            mapped_file_open(&file, record->time, &source->description, &intake->replay.images);
        return file.kind != MAPPED_KERNEL;
    case PERF_KIND_COMM:
        foresee_exec(source, record->bytes);
        return true;
    case PERF_KIND_LOST:
        cursor_u64(&body);
        intake->lost_as_it_ran += cursor_u64(&body);
        return false;
    case PERF_KIND_LOST_SAMPLES:
        intake->lost_in_sum += header.misc & LOST_BY_FILTER ? 0 : cursor_u64(&body);
        return false;
    case PERF_KIND_THROTTLE:
        intake->throttles++;
        return false;
    case PERF_KIND_SWITCH:
    case PERF_KIND_SWITCH_CPU:
        return intake->replay.selection.is_wall_clock;
    default:
        return header.kind == PERF_KIND_FORK || header.kind == PERF_KIND_EXIT ||
               header.kind == PERF_KIND_DEFERRED_CHAIN;
    }
}

static void enqueue(struct source *source, struct queued_record record,
                    const struct perf_sample *sample)
{
    if ((uintptr_t)record.bytes.data - (uintptr_t)source->lasting.data >= source->lasting.size) {
        source->trimmed.size = 0;
        perf_sample_add_trimmed(&source->trimmed, sample, record.bytes);
        record.copy = memory_new(source->trimmed.size, 1);
        record.bytes.size = source->trimmed.size;
        record.bytes.data = memcpy(record.copy, source->trimmed.data, source->trimmed.size);
    }
    queue_push(&source->queue, record);
    source->in_round = true;
    if (source->queue.memory > QUEUE_LIMIT)
        source_replay(source, 0);
}

static struct error *take_kernel_record(struct source *source, struct strand *strand,
                                        struct slice bytes)
{
    const struct perf_events *events = &source->description.events;
    TRY(begin_events(source));

    bool is_sample = perf_header_of(bytes).kind == PERF_KIND_SAMPLE;
    int event = perf_events_find(events, bytes);
    if (event < 0 && !is_sample && events->attributes.count)
        event = 0;
    struct perf_sample sample;
    if (event < 0 || !perf_sample_read(&sample, &events->attributes.items[event], bytes)) {
        source->intake->damaged_records += is_sample;
        return nullptr;
    }
    /* What perf makes up about the time before the recording has no time. */
    struct queued_record record = {.bytes = bytes, .event = (uint32_t)event};
    record.time = sample.time == UINT64_MAX ? 0 : sample.time;
    if (record.time && !source->description.first_time)
        date(source, record.time);
    if (!welcome(source, &record, &sample))
        return nullptr;
    if (record.time == 0)
        replay_one(source, &record);
    else
        enqueue(source, record, &sample);
    strand->newest = MAX(strand->newest, record.time);
    return nullptr;
}

static struct error *take_record(struct source *source, struct strand *strand, struct slice record)
{
    struct intake *intake = source->intake;
    uint32_t kind = perf_header_of(record).kind;
    if (kind < PERF_KIND_ATTRIBUTE)
        return take_kernel_record(source, strand, record);
    TRY(description_add_record(&source->description, record));
    if (kind == PERF_KIND_FINISHED_ROUND)
        finish_round(source);
    else if (kind == PERF_KIND_ATTRIBUTE && intake->is_live)
        prepare_kernel_names(source);
    else if (kind == PERF_KIND_FINISHED_INIT)
        return begin_recording(source);
    return nullptr;
}

/* The compressed records together are one zstd stream, and a record may span two of them. */
static struct error *unpack(struct source *source, struct strand *strand, struct slice record)
{
    struct cursor body = cursor_over(perf_body_of(record));
    struct slice packed = perf_header_of(record).kind == PERF_KIND_COMPRESSED2
                              ? cursor_bytes(&body, cursor_u64(&body))
                              : body.rest;
    strand->unpacker = strand->unpacker ?: ZSTD_createDCtx();
    if (!strand->unpacker)
        memory_exhausted();
    ZSTD_inBuffer in = {packed.data, packed.size};
    ZSTD_outBuffer out;
    do {
        out = (ZSTD_outBuffer){buffer_room(&source->unpacked, UNPACK_BLOCK), UNPACK_BLOCK};
        size_t status = ZSTD_decompressStream(strand->unpacker, &out, &in);
        if (ZSTD_isError(status))
            return error_new("a compressed record is damaged: %s", ZSTD_getErrorName(status));
        for (struct slice bytes = {out.dst, out.pos}, inner; bytes.size;) {
            TRY(perf_framer_next(&strand->unpacked_framer, &bytes, &inner));
            if (inner.size)
                TRY(take_record(source, strand, inner));
        }
    } while (in.pos < in.size || out.pos == out.size);
    return nullptr;
}

static struct error *take_bytes(struct source *source, struct strand *strand, struct slice bytes)
{
    while (bytes.size) {
        struct slice record;
        TRY(perf_framer_next(&strand->framer, &bytes, &record));
        if (record.size == 0)
            break;
        uint32_t kind = perf_header_of(record).kind;
        bool is_packed = kind == PERF_KIND_COMPRESSED || kind == PERF_KIND_COMPRESSED2;
        TRY(is_packed ? unpack(source, strand, record) : take_record(source, strand, record));
    }
    return nullptr;
}

struct error *source_feed_strand(struct source *source, struct strand *strand, struct slice bytes)
{
    if (source->has_failed)
        return nullptr;
    struct error *error = take_bytes(source, strand, bytes);
    source->has_failed = error != nullptr;
    return error;
}

struct error *source_feed(struct source *source, struct slice bytes)
{
    return source_feed_strand(source, &source->strand, bytes);
}
