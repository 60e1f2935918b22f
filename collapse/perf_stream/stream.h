/* perf's binary stream into profiles, as the bytes arrive.
 *
 * Records are put in time order, stacks are unwound and counted by location, and names are looked
 * up on other threads, so that little is left to do when the stream ends:
 *
 *     stream = perf_stream_new(&setup);
 *     while (recording)
 *         if (bytes are waiting)
 *             TRY(perf_stream_feed(stream, 0, bytes));
 *         else if (!perf_stream_work(stream))
 *             wait for bytes;
 *     TRY(perf_stream_finish(stream, &profile));
 *     perf_stream_free(stream);
 *
 * Times are nanoseconds on the recorder's clock, which with `perf record -k mono` is clock_now()'s.
 * One thread at a time may use a stream, but any may call perf_stream_counts(). */
#pragma once

#include "collapse/reader.h"

struct perf_stream;

struct perf_stream_setup {
    struct read_options options; /* its strings must outlive the stream */
    struct profile_detail detail;

    /* The processes are running on this machine now: files are opened as soon as they are mapped,
     * through each process's own root, and the running kernel is the recorded one. */
    bool live;

    bool keeps_whole; /* for perf_stream_recall(); then nothing that was sampled is freed */

    /* Optional. Appends a file that this user may not read: kallsyms, or the JIT map of another
     * user's process. May run on any thread. */
    struct error *(*read_privileged)(void *context, const char *path, struct buffer *contents);
    void *context;
};

struct perf_stream_counts {
    uint64_t samples; /* that have arrived, though the newest may still be waiting their turn */
    uint64_t lost;
};

NEVER_NULL struct perf_stream *perf_stream_new(const struct perf_stream_setup *setup);
void perf_stream_free(struct perf_stream *stream);

/* Drops the samples of process `pid` until it has called exec. Call it before feeding them. */
void perf_stream_await_exec(struct perf_stream *stream, int32_t pid);

/* Drops samples from before `from` or after `until`. Call it before feeding them. */
void perf_stream_limit_time(struct perf_stream *stream, uint64_t from, uint64_t until);

/* Takes the next bytes of a stream in perf's pipe layout, cut anywhere. When the processes of one
 * command each write a stream of their own, `source` tells them apart: any small number, from 0.
 * After an error the source takes no more, but what was counted can still be had. */
[[nodiscard]] struct error *perf_stream_feed(struct perf_stream *stream, unsigned source,
                                             struct slice bytes);

/* Says that a source has ended, so that its number can be used for a new one. */
void perf_stream_end_source(struct perf_stream *stream, unsigned source);

/* For when no bytes are waiting: counts the samples that a quiet recorder has left in the queue,
 * which would otherwise be left to the end. Returns false if there were none. It is quick. */
bool perf_stream_work(struct perf_stream *stream);

struct perf_stream_counts perf_stream_counts(const struct perf_stream *stream);

/* Keeps samples later than `time` waiting until the next take. Announce the end of a window before
 * it comes; otherwise a take includes any later samples that were already counted. */
void perf_stream_hold_after(struct perf_stream *stream, uint64_t time);

/* Moves what was sampled up to time `until` into `profile`, with its facts, quality counts and
 * notes, and starts counting afresh. `profile` must be empty and have the setup's detail. Leave
 * the recorder time to deliver: a sample that comes late goes into the next profile. The cost
 * follows what is taken, and what no process uses any more is freed. */
[[nodiscard]] struct error *perf_stream_take(struct perf_stream *stream, uint64_t until,
                                             struct profile *profile);

/* The last take, of all that remains. Of the facts, it leaves QUALITY_CPU_TIME, and for a live
 * stream FACT_COMMAND, to the caller. */
[[nodiscard]] struct error *perf_stream_finish(struct perf_stream *stream, struct profile *profile);

/* After that, and with `keeps_whole`: all that has been taken, with the names that are known now.
 */
[[nodiscard]] struct error *perf_stream_recall(struct perf_stream *stream, struct profile *profile);
