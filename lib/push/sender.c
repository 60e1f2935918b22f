/* Emptying a spool in the background. */
#include "lib/push/sender.h"

#include "lib/base/clock.h"
#include "lib/base/workers.h"
#include "lib/push/request.h"

enum {
    MOST_UNSTORED_BYTES = 16 << 20
};

struct sender {
    struct courier *courier;
    const struct spool *spool;
    void (*report)(const char *news);
    pthread_t thread;
    atomic_size_t accepted, lost;
    bool spool_fails, had_last_try;
    enum outcome last_outcome;
    char *stuck; /* the path of the request that last had to be tried again, or nullptr */

    pthread_mutex_t lock;
    pthread_cond_t changed;
    ARRAY(struct buffer) unstored; /* requests that the spool could not take */
    size_t unstored_bytes;
    bool has_news;             /* the spool may hold something that the thread has not seen */
    _Atomic uint64_t deadline; /* UINT64_MAX until sender_finish() */
};

static PRINTF_LIKE(2) void tell(const struct sender *sender, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *news = memory_vformat(format, arguments);
    va_end(arguments);
    sender->report(news);
    free(news);
}

static bool is_settled(enum outcome outcome)
{
    return outcome == OUTCOME_ACCEPTED || outcome == OUTCOME_REFUSED;
}

/* An outage is reported when it starts and when it ends, not at every attempt. */
static void take_receipt(struct sender *sender, struct receipt receipt)
{
    sender->accepted += receipt.outcome == OUTCOME_ACCEPTED;
    sender->lost += receipt.outcome == OUTCOME_REFUSED;
    if (receipt.outcome == OUTCOME_REFUSED)
        tell(sender, "a pushed profile is lost: %s", receipt.reason);
    else if (!is_settled(receipt.outcome) && receipt.outcome != sender->last_outcome)
        tell(sender, "cannot push, so profiles wait in %s: %s", sender->spool->folder,
             receipt.reason);
    else if (receipt.outcome == OUTCOME_ACCEPTED && !is_settled(sender->last_outcome))
        tell(sender, "pushing works again");
    sender->last_outcome = receipt.outcome;
}

/* The server checks its rate limit before anything else, so a request that is larger than its burst
 * gets 429 for ever. One that has waited too long is given up, if others are getting through. */
static uint64_t send_claim(struct sender *sender, struct claim *claim)
{
    struct receipt receipt =
        courier_post(sender->courier, buffer_slice(&claim->request), &sender->deadline);
    if (receipt.outcome == OUTCOME_TRY_AGAIN) {
        bool is_singled_out = sender->last_outcome == OUTCOME_ACCEPTED && sender->stuck &&
                              strcmp(sender->stuck, claim->path) == 0;
        if (is_singled_out &&
            claim->stored + PUSH_OLDEST_SECONDS * SECOND < clock_read(CLOCK_REALTIME))
            receipt.outcome = OUTCOME_REFUSED;
        free(sender->stuck);
        sender->stuck = memory_copy_string(claim->path);
    }
    spool_release(claim, is_settled(receipt.outcome));
    take_receipt(sender, receipt);
    return receipt.pause;
}

/* Returns the pause that a failure calls for, or 0 when none is left. */
static uint64_t send_unstored(struct sender *sender)
{
    uint64_t pause = 0;
    pthread_mutex_lock(&sender->lock);
    while (sender->unstored.count && !pause && clock_now() < sender->deadline) {
        struct buffer request = sender->unstored.items[0];
        pthread_mutex_unlock(&sender->lock);
        struct receipt receipt =
            courier_post(sender->courier, buffer_slice(&request), &sender->deadline);
        take_receipt(sender, receipt);
        pause = receipt.pause;

        pthread_mutex_lock(&sender->lock);
        memmove(sender->unstored.items, sender->unstored.items + 1,
                --sender->unstored.count * sizeof request);
        if (is_settled(receipt.outcome)) {
            sender->unstored_bytes -= request.size;
            buffer_deinit(&request);
        } else {
            ARRAY_PUSH(&sender->unstored, request);
        }
    }
    pthread_mutex_unlock(&sender->lock);
    return pause;
}

/* Goes through the spool once, starting after the request that is stuck, so that it cannot hold up
 * the others. Returns the pause that a failure calls for, or 0. */
static uint64_t send_round(struct sender *sender)
{
    spool_listing listing = spool_list(sender->spool);
    size_t first = 0;
    for (size_t i = 0; i < listing.count && sender->stuck; i++)
        if (strcmp(listing.items[i], sender->stuck) == 0)
            first = i + 1;

    uint64_t pause = 0;
    for (size_t i = 0; i < listing.count && !pause && clock_now() < sender->deadline; i++) {
        struct claim claim;
        if (spool_claim(listing.items[(first + i) % listing.count], &claim))
            pause = send_claim(sender, &claim);
    }
    spool_listing_free(&listing);
    return pause;
}

/* Waits out the pause, or with none, for a new request. Returns false when it is time to stop. */
static bool await_round(struct sender *sender, uint64_t pause)
{
    uint64_t began = clock_now(), due = began + pause;
    pthread_mutex_lock(&sender->lock);
    while (clock_now() < due) {
        if (due < sender->deadline) {
            worker_wait_until(&sender->changed, &sender->lock, due);
        } else if (!sender->had_last_try) { /* the server may be back, and no run may follow */
            sender->had_last_try = true;
            due = began + courier_asked_pause(sender->courier);
        } else {
            break;
        }
    }
    while (!pause && !sender->has_news && sender->deadline == UINT64_MAX)
        pthread_cond_wait(&sender->changed, &sender->lock);
    bool goes_on = due < sender->deadline && (pause || sender->has_news);
    sender->has_news = false;
    pthread_mutex_unlock(&sender->lock);
    return goes_on;
}

static void *send_all(void *argument)
{
    struct sender *sender = argument;
    while (await_round(sender, send_round(sender) ?: send_unstored(sender)))
        continue;
    return nullptr;
}

struct error *sender_start(struct courier *courier, const struct spool *spool,
                           void (*report)(const char *news), struct sender **result)
{
    struct sender *sender = memory_new(1, sizeof *sender);
    *sender = (struct sender){.courier = courier,
                              .spool = spool,
                              .report = report,
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .changed = PTHREAD_COND_INITIALIZER,
                              .deadline = UINT64_MAX};
    struct error *error = worker_start(&sender->thread, send_all, sender);
    if (error)
        free(sender);
    else
        *result = sender;
    return error;
}

/* A full disk is no reason to lose what the server would take. */
static void keep_in_memory(struct sender *sender, struct slice request, const char *why)
{
    pthread_mutex_lock(&sender->lock);
    bool fits = sender->unstored_bytes + request.size <= MOST_UNSTORED_BYTES;
    if (fits) {
        struct buffer copy = {0};
        buffer_add(&copy, request);
        ARRAY_PUSH(&sender->unstored, copy);
        sender->unstored_bytes += request.size;
    }
    pthread_mutex_unlock(&sender->lock);
    sender->lost += !fits;
    if (!fits)
        tell(sender, "a pushed profile is lost: %s", why);
    else if (!sender->spool_fails)
        tell(sender, "unsent profiles wait in memory only: %s", why);
}

void sender_add(struct sender *sender, struct slice request)
{
    size_t dropped;
    struct error *error = spool_add(sender->spool, request, &dropped);
    if (error)
        keep_in_memory(sender, request, error->message);
    sender->spool_fails = error != nullptr;
    if (dropped)
        tell(sender, "the spool is full, so its oldest %zu %s lost; --spool-size sets its size",
             dropped, dropped == 1 ? "profile is" : "profiles are");
    sender->lost += dropped;
    error_free(error);

    pthread_mutex_lock(&sender->lock);
    sender->has_news = true;
    pthread_mutex_unlock(&sender->lock);
    pthread_cond_signal(&sender->changed);
}

struct delivery sender_finish(struct sender *sender, uint64_t patience)
{
    pthread_mutex_lock(&sender->lock);
    sender->deadline = clock_now() + patience;
    pthread_mutex_unlock(&sender->lock);
    pthread_cond_signal(&sender->changed);
    pthread_join(sender->thread, nullptr);

    spool_listing left = spool_list(sender->spool);
    struct delivery delivery = {sender->accepted, sender->lost + sender->unstored.count,
                                left.count};
    for (size_t i = 0; i < sender->unstored.count; i++)
        buffer_deinit(&sender->unstored.items[i]);
    ARRAY_FREE(&sender->unstored);
    spool_listing_free(&left);
    free(sender->stuck);
    free(sender);
    return delivery;
}
