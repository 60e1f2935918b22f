/* The queue and the thread between a recorder and a reader. */
#include "cmd/session/collector.h"

#include "lib/base/workers.h"
#include "lib/record/signals.h"

enum {
    QUEUE_LIMIT = 16 << 20 /* seconds' worth, since stacks come trimmed */
};

/* Precedes the bytes of each delivery in the queue. */
struct parcel {
    size_t size;
    unsigned source;
};

struct error *collector_init(struct collector *collector, const struct collector_kind *kind,
                             const struct collector_setup *setup)
{
    *collector = (struct collector){
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
    };
    TRY(kind->open(setup, &collector->state));
    collector->kind = kind;
    profile_init(&collector->profile, setup->detail);
    return NULL;
}

void collector_deliver(struct collector *collector, unsigned source, struct slice bytes)
{
    struct parcel parcel = {bytes.size, source};
    pthread_mutex_lock(&collector->lock);
    while (collector->queue.size >= QUEUE_LIMIT && !collector->ended)
        pthread_cond_wait(&collector->changed, &collector->lock);
    if (!collector->ended) {
        buffer_add(&collector->queue, (struct slice){(const char *)&parcel, sizeof parcel});
        buffer_add(&collector->queue, bytes);
    }
    pthread_mutex_unlock(&collector->lock);
    pthread_cond_broadcast(&collector->changed);
}

/* Swaps the queue for the empty `batch`. Returns whether more can follow. */
static bool take_batch(struct collector *collector, struct buffer *batch, bool wait,
                       struct span *wanted)
{
    pthread_mutex_lock(&collector->lock);
    while (wait && collector->queue.size == 0 && !collector->ended)
        pthread_cond_wait(&collector->changed, &collector->lock);
    struct buffer empty = *batch;
    *batch = collector->queue;
    collector->queue = empty;
    *wanted = collector->wanted;
    bool more = !collector->ended;
    pthread_mutex_unlock(&collector->lock);
    pthread_cond_broadcast(&collector->changed);
    return more;
}

static void feed_batch(struct collector *collector, struct slice rest)
{
    while (rest.size && !collector->bad_input) {
        struct parcel parcel;
        memcpy(&parcel, rest.data, sizeof parcel);
        rest = slice_skip(rest, sizeof parcel);
        collector->bad_input =
            collector->kind->feed(collector->state, parcel.source, slice_take(rest, parcel.size));
        rest = slice_skip(rest, parcel.size);
    }
    collector->broken = collector->bad_input != NULL;
}

static void *collect(void *argument)
{
    struct collector *collector = argument;
    const struct collector_kind *kind = collector->kind;
    struct buffer batch = {0};
    bool more = true, idle = false;
    for (bool first = true; more; first = false) {
        struct span wanted;
        more = take_batch(collector, &batch, idle, &wanted);
        if (kind->limit && (first || !more))
            kind->limit(collector->state, wanted);
        feed_batch(collector, buffer_slice(&batch));
        idle = batch.size == 0 && !(kind->work && kind->work(collector->state));
        batch.size = 0;
    }
    buffer_deinit(&batch);
    collector->failure = kind->finish(collector->state, &collector->profile);
    collector->done = true;
    signals_wake();
    return NULL;
}

struct error *collector_begin(struct collector *collector, struct span wanted)
{
    collector->wanted = wanted;
    TRY(worker_start(&collector->thread, collect, collector));
    collector->has_thread = true;
    return NULL;
}

void collector_end(struct collector *collector, uint64_t until)
{
    pthread_mutex_lock(&collector->lock);
    collector->wanted.until = MIN(collector->wanted.until, until);
    collector->ended = true;
    pthread_mutex_unlock(&collector->lock);
    pthread_cond_broadcast(&collector->changed);
}

struct sample_counts collector_counts(const struct collector *collector)
{
    const struct collector_kind *kind = collector->kind;
    return kind->counts ? kind->counts(collector->state) : (struct sample_counts){0};
}

void collector_deinit(struct collector *collector)
{
    if (!collector->kind)
        return;
    collector_end(collector, UINT64_MAX);
    if (collector->has_thread)
        pthread_join(collector->thread, NULL);
    collector->kind->close(collector->state);
    error_free(collector->bad_input);
    error_free(collector->failure);
    profile_deinit(&collector->profile);
    buffer_deinit(&collector->queue);
}
