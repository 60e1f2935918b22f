/* The queue and the thread between a recorder and a reader. */
#include "cmd/session/collector.h"

#include "lib/base/clock.h"
#include "lib/base/workers.h"
#include "lib/record/signals.h"

enum {
    QUEUE_LIMIT = 16 << 20 /* seconds' worth, since stacks come trimmed */
};

constexpr uint64_t DELIVERY_TIME = 100 * MILLISECOND; /* a few of the recorder's flushes */
constexpr uint64_t CATCHING_UP_TIME = 400 * MILLISECOND;

/* A call of collector_take(), for the collector's thread to serve. */
struct order {
    uint64_t until;
    struct profile *profile;
    bool is_due, is_served;
    struct error *error;
};

/* What the thread is to do with a batch. */
struct instructions {
    struct span wanted;
    bool more; /* batches can follow */
    uint64_t hold_after;
    struct order *due; /* to be served after it; may be nullptr */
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
        .hold_after = UINT64_MAX,
    };
    TRY(kind->open(setup, &collector->state));
    collector->kind = kind;
    profile_init(&collector->profile, setup->detail);
    return nullptr;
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

static struct order *due_order(const struct collector *collector)
{
    struct order *order = collector->order;
    if (!order || !collector->ended)
        return order && order->is_due ? order : nullptr;
    return order->until < collector->wanted.until ? order : nullptr;
}

/* Swaps the queue for the empty `batch`. */
static struct instructions take_batch(struct collector *collector, struct buffer *batch, bool wait)
{
    pthread_mutex_lock(&collector->lock);
    while (wait && collector->queue.size == 0 && !collector->ended && !due_order(collector))
        pthread_cond_wait(&collector->changed, &collector->lock);
    struct buffer empty = *batch;
    *batch = collector->queue;
    collector->queue = empty;
    struct instructions instructions = {collector->wanted, !collector->ended, collector->hold_after,
                                        due_order(collector)};
    pthread_mutex_unlock(&collector->lock);
    pthread_cond_broadcast(&collector->changed);
    return instructions;
}

static void serve(struct collector *collector, struct order *order)
{
    struct error *error = collector->kind->take(collector->state, order->until, order->profile);
    if (collector->kind->hold_after) /* until the next order, however late that comes */
        collector->kind->hold_after(collector->state, order->until);
    pthread_mutex_lock(&collector->lock);
    order->error = error;
    order->is_served = true;
    collector->order = nullptr;
    pthread_mutex_unlock(&collector->lock);
    pthread_cond_broadcast(&collector->changed);
}

/* A taker that has fallen behind still gets each of its parts, rather than one long last one. */
static void serve_the_rest(struct collector *collector)
{
    for (;;) {
        pthread_mutex_lock(&collector->lock);
        while (!collector->order)
            pthread_cond_wait(&collector->changed, &collector->lock);
        struct order *order = due_order(collector);
        pthread_mutex_unlock(&collector->lock);
        if (!order)
            return;
        serve(collector, order);
    }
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
    collector->broken = collector->bad_input != nullptr;
}

static void *collect(void *argument)
{
    struct collector *collector = argument;
    const struct collector_kind *kind = collector->kind;
    struct buffer batch = {0};
    bool more = true, idle = false;
    for (bool first = true; more; first = false) {
        struct instructions instructions = take_batch(collector, &batch, idle);
        more = instructions.more;
        if (kind->limit && (first || !more))
            kind->limit(collector->state, instructions.wanted);
        if (kind->hold_after)
            kind->hold_after(collector->state, instructions.hold_after);
        feed_batch(collector, buffer_slice(&batch));
        if (instructions.due)
            serve(collector, instructions.due);
        idle = batch.size == 0 && !(kind->work && kind->work(collector->state));
        batch.size = 0;
    }
    buffer_deinit(&batch);
    if (collector->is_taken_to_the_end)
        serve_the_rest(collector);
    collector->failure = kind->finish(collector->state, &collector->profile);
    pthread_mutex_lock(&collector->lock);
    collector->done = true;
    pthread_mutex_unlock(&collector->lock);
    pthread_cond_broadcast(&collector->changed);
    signals_wake();
    return nullptr;
}

struct error *collector_begin(struct collector *collector, struct span wanted)
{
    collector->wanted = wanted;
    TRY(worker_start(&collector->thread, collect, collector));
    collector->has_thread = true;
    return nullptr;
}

void collector_end(struct collector *collector, uint64_t until)
{
    pthread_mutex_lock(&collector->lock);
    collector->wanted.until = MIN(collector->wanted.until, until);
    collector->ended = true;
    pthread_mutex_unlock(&collector->lock);
    pthread_cond_broadcast(&collector->changed);
}

struct error *collector_take(struct collector *collector, uint64_t until, struct profile *profile,
                             bool *taken)
{
    struct order order = {until, profile};
    pthread_mutex_lock(&collector->lock);
    collector->order = &order;
    collector->hold_after = until;
    for (uint64_t due = until + DELIVERY_TIME; !collector->ended && clock_now() < due;) {
        worker_wait_until(&collector->changed, &collector->lock, due);
        if (clock_now() > due + DELIVERY_TIME) /* we were stopped, and so were the deliveries */
            due = clock_now() + CATCHING_UP_TIME;
    }
    order.is_due = true;
    pthread_cond_broadcast(&collector->changed);
    while (!order.is_served && !collector->done)
        pthread_cond_wait(&collector->changed, &collector->lock);
    collector->order = nullptr;
    pthread_mutex_unlock(&collector->lock);
    *taken = order.is_served;
    return order.error;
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
        pthread_join(collector->thread, nullptr);
    collector->kind->close(collector->state);
    error_free(collector->bad_input);
    error_free(collector->failure);
    profile_deinit(&collector->profile);
    buffer_deinit(&collector->queue);
}
