/* A recorder's bytes into a profile, while the recording goes on.
 *
 * The bytes wait in a queue of bounded size for a thread that hands them to a reader, so the thread
 * that drains the recorder never unwinds. If the queue fills, the recorder is held up; it then
 * drops samples and counts them. Each format that a recorder can produce has a kind of collector.
 */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "collapse/reader.h"
#include "lib/record/recorder.h"

/* Part of a recording, on clock_now()'s clock. */
struct span {
    uint64_t from, until;
};

struct collector_setup {
    const struct read_options *options;
    struct profile_detail detail;
    pid_t held;        /* a process whose samples count only once it has called exec, or 0 */
    struct sudo *sudo; /* may be nullptr */
    const struct request *request;
    bool shows_lines; /* in labels */
    bool keeps_whole; /* for `recall` */
};

struct sample_counts {
    uint64_t samples, lost;
};

/* `open` and `close` run on the main thread, `counts` on any, and the rest on the collector's. */
struct collector_kind {
    struct error *(*open)(const struct collector_setup *setup, void **state);
    struct error *(*feed)(void *state, unsigned source, struct slice bytes);
    struct error *(*take)(void *state, uint64_t until, struct profile *profile);
    struct error *(*finish)(void *state, struct profile *profile);
    void (*close)(void *state);

    /* Optional: */
    void (*limit)(void *state, struct span wanted); /* before the first feed, and before finish */
    bool (*work)(void *state); /* when no bytes wait; returns false if there was nothing to do */
    struct sample_counts (*counts)(const void *state);
    void (*hold_after)(void *state, uint64_t time); /* of the next take, before each feed */

    /* For a kind whose names can come late: all that has been taken, named afresh. Any one thread
     * may call it once the collector is done. */
    struct error *(*recall)(void *state, struct profile *profile);
};

extern const struct collector_kind perf_collector; /* only on Linux */
extern const struct collector_kind dtrace_collector, py_spy_collector;

struct collector {
    struct profile profile;
    struct error *bad_input; /* why later bytes were dropped; the caller may take it */
    struct error *failure;   /* why there is no profile; the same */
    atomic_bool broken;      /* there is bad input, so recording on is of no use */
    atomic_bool done;        /* the first three can be read; announced by signals_wake() */

    /* Set before collector_end() by one who will call collector_take() until `*taken` is false. The
     * collector then waits for those calls, however late they come. */
    bool is_taken_to_the_end;

    /* Private: */
    const struct collector_kind *kind;
    void *state;
    pthread_t thread;
    bool has_thread;
    pthread_mutex_t lock; /* for the fields below */
    pthread_cond_t changed;
    struct buffer queue;
    struct span wanted;
    bool ended;
    struct order *order; /* of a collector_take() that is waiting */
    uint64_t hold_after; /* the end of the last part that was asked for */
};

[[nodiscard]] struct error *collector_init(struct collector *collector,
                                           const struct collector_kind *kind,
                                           const struct collector_setup *setup);

/* Starts reading. Bytes can be delivered before that. */
[[nodiscard]] struct error *collector_begin(struct collector *collector, struct span wanted);

/* As a recorder_client's deliver. */
void collector_deliver(struct collector *collector, unsigned source, struct slice bytes);

/* Says that no more bytes will come, and when the recording really ended. Does not wait. */
void collector_end(struct collector *collector, uint64_t until);

/* Waits until the time `until` has passed and its samples have had time to arrive. Then moves all
 * that was sampled up to it, and has not been taken before, into `profile`, which must be empty and
 * have the setup's detail. Where samples have no times, that is all that has arrived.
 *
 * If the recording ends before that time, it waits until the collector is done instead, and
 * `*taken` is false: the rest is in the collector's own profile. So a loop of these calls cuts a
 * recording into parts, with each sample in exactly one. Set the request's `wanted_early`. One
 * thread, which is not the one that ends the collector, may call it after collector_begin(). */
[[nodiscard]] struct error *collector_take(struct collector *collector, uint64_t until,
                                           struct profile *profile, bool *taken);

struct sample_counts collector_counts(const struct collector *collector);

/* Also for one that is all zeroes. Waits for its thread. */
void collector_deinit(struct collector *collector);
