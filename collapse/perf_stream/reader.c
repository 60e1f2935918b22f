/* Reading a perf.data file, or perf's stream from a pipe. */
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "collapse/perf_stream/dating.h"
#include "collapse/perf_stream/file_layout.h"
#include "collapse/perf_stream/folder.h"
#include "collapse/perf_stream/source.h"
#include "collapse/perf_stream/stream.h"
#include "lib/base/input_copy.h"
#include "lib/symbols/bus_guard.h"

enum {
    PIPE_BLOCK = 256 << 10,
    MAPPED_BLOCK = 32 << 20,
};

struct reading {
    struct input *input;
    struct perf_stream *stream;
    struct source *source;
    bool is_cut_short;
};

static bool recognise(struct slice head)
{
    return slice_starts_with(head, SLICE("PERFILE2")) ||
           slice_starts_with(head, SLICE("2ELIFREP")) || slice_starts_with(head, SLICE("PERFFILE"));
}

static struct error *feed_blocks(struct reading *reading)
{
    char *block = memory_new(PIPE_BLOCK, 1);
    struct error *error = nullptr;
    for (size_t got = PIPE_BLOCK; !error && got == PIPE_BLOCK;)
        error = input_read(reading->input, block, PIPE_BLOCK, &got)
                    ?: source_feed(reading->source, (struct slice){block, got});
    free(block);
    return error;
}

/* Most of a recording is the unused part of stack copies, which mapping saves us from reading. */
static struct error *feed_mapped(struct reading *reading, struct slice file, struct slice records)
{
    struct input_watcher *watcher = reading->input->watcher;
    for (; records.size; records = slice_skip(records, MAPPED_BLOCK)) {
        size_t position = (size_t)(records.data - file.data);
        size_t behind = position / MAPPED_BLOCK * MAPPED_BLOCK;
        if (behind >= 2 * MAPPED_BLOCK) /* should they be needed again, the pages come back */
            madvise((char *)file.data + behind - 2 * MAPPED_BLOCK, MAPPED_BLOCK, MADV_DONTNEED);
        if (watcher)
            watcher->moved(watcher, position, file.size);
        TRY(source_feed(reading->source, slice_take(records, MAPPED_BLOCK)));
    }
    return nullptr;
}

static struct error *read_mapped(struct reading *reading, int fd, size_t size, bool is_pipe_layout)
{
    struct slice file = {mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fd, 0), size}, records = file;
    if (file.data == MAP_FAILED)
        return error_system(errno, "cannot map the file");
    reading->source->lasting = file;
    if (!is_pipe_layout) {
        TRY(file_layout_read(file, &reading->source->description, &records,
                             &reading->is_cut_short));
        reading->source->strand.framer =
            (struct perf_framer){.offset = (size_t)(records.data - file.data)};
    }
    TRY(feed_mapped(reading, file, records));
    if (reading->source->description.has_parts)
        return folder_feed_parts(reading->source, reading->input->name, &reading->is_cut_short);
    return nullptr;
}

/* The file layout keeps what its records mean at the very end. */
static struct error *read_by_way_of_copy(struct reading *reading)
{
    struct input copy;
    TRY(input_copy_rest(reading->input, &copy));
    struct error *error = read_mapped(reading, copy.fd, copy.size, false);
    input_close(&copy);
    return error;
}

static bool is_plain_file(const struct input *input)
{
    uint64_t magic;
    return input->size > 0 && input->fd >= 0 &&
           pread(input->fd, &magic, sizeof magic, 0) == sizeof magic && magic == PERF_MAGIC;
}

static struct error *read_records(struct reading *reading)
{
    struct slice head;
    struct perf_preamble preamble;
    TRY(input_peek(reading->input, sizeof preamble, &head));
    if (!recognise(head))
        return error_new("not a perf.data file");
    if (!perf_take(&head, &preamble, sizeof preamble))
        return error_new("the file is cut short within its header");
    if (preamble.magic == __builtin_bswap64(PERF_MAGIC))
        return description_refuse("it was recorded on a big-endian machine", "");
    if (preamble.magic != PERF_MAGIC)
        return description_refuse("it is in perf's first format, from before Linux 3.4", "");

    bool is_pipe_layout = preamble.size == sizeof preamble;
    if (is_plain_file(reading->input)) {
        dating_note_file(&reading->source->description, reading->input->fd);
        return read_mapped(reading, reading->input->fd, reading->input->size, is_pipe_layout);
    }
    return is_pipe_layout ? feed_blocks(reading) : read_by_way_of_copy(reading);
}

static void mark_partial(struct profile *profile, const char *why)
{
    profile_set_fact(profile, FACT_PARTIAL, slice_of(why));
    profile_note(profile, false, "%s; only the samples before that are counted", why);
}

static struct error *read_recording(struct input *input, const struct read_options *options,
                                    struct profile *profile)
{
    struct perf_stream_setup setup = {*options, profile->detail};
    char *kallsyms = folder_find_kallsyms(input->name);
    setup.options.perf_stream.kallsyms = options->perf_stream.kallsyms ?: kallsyms;
    struct reading reading = {input, perf_stream_new(&setup)};
    struct source *source = reading.source = perf_stream_source(reading.stream, 0);
    struct bus_guard guard;
    bus_guard_enter(&guard);
    struct error *error = read_records(&reading);

    if (!error || perf_stream_counts(reading.stream).samples > 0) {
        if (error)
            mark_partial(profile, error->message);
        else if (reading.is_cut_short || perf_framer_is_cut_short(&source->strand.framer))
            mark_partial(profile, "the recording is cut short");
        error_free(error);
        error = perf_stream_finish(reading.stream, profile);
    }
    if (!bus_guard_leave(&guard))
        error = error_first(error_new("the file shrank while it was being read"), error);
    struct slice mapped = source->lasting;
    perf_stream_free(reading.stream);
    free(kallsyms);
    if (mapped.size)
        munmap((void *)mapped.data, mapped.size);
    return error;
}

const struct reader perf_stream_reader = {"perf-data", recognise, read_recording};
