/* Taking a recording in parts. */
#include "cmd/session/live_feed.h"

#include "lib/base/workers.h"
#include "lib/profile/copy.h"
#include "lib/profile/merge.h"
#include "render/terminal/screen.h"

static void offer(struct live_feed *feed, const struct profile *profile, uint64_t until)
{
    struct live_part part = {.until = until};
    profile_copy(&part.profile, profile);
    profile_set_fact(&part.profile, FACT_COMMAND, slice_of(feed->recording->target));
    struct shaping shaping = feed->recording->pipeline->shaping;
    shaping.reverse = false;                  /* that is one of the views */
    shaping.window = (struct time_window){0}; /* it counts from the start of the whole */
    struct error *error = shaping_apply(&shaping, &part.profile);

    pthread_mutex_lock(&feed->lock);
    if (feed->is_watched && !error)
        ARRAY_PUSH(&feed->waiting, part);
    else
        profile_deinit(&part.profile);
    feed->shaping_error = error_first(feed->shaping_error, error);
    pthread_mutex_unlock(&feed->lock);
    screen_wake();
}

/* Losses are summed here, since merging ignores the facts of a part with no samples. */
static struct error *add_to_whole(struct live_feed *feed, struct profile *part)
{
    uint64_t *lost = &feed->whole.facts.quality[QUALITY_LOST];
    uint64_t sum = *lost + part->facts.quality[QUALITY_LOST];
    struct error *error = profile_merge(&feed->whole, part);
    *lost = sum;
    return error;
}

static void *take_parts(void *argument)
{
    struct live_feed *feed = argument;
    struct collector *collector = &feed->recording->collector;
    const struct collector_kind *kind = feed->recording->choice->collector;
    uint64_t until = clock_now();
    for (bool taken = true; taken;) {
        until = MAX(until + REFRESH_INTERVAL, clock_now());
        struct profile part;
        profile_init(&part, feed->whole.detail);
        feed->failure = error_first(feed->failure, collector_take(collector, until, &part, &taken));
        struct profile *newest = taken ? &part : &collector->profile;
        offer(feed, newest, MIN(until, clock_now()));
        if (!kind->recall)
            feed->failure = error_first(feed->failure, add_to_whole(feed, newest));
        profile_deinit(&part);
    }
    if (kind->recall)
        feed->failure = error_first(feed->failure, kind->recall(collector->state, &feed->whole));
    return nullptr;
}

struct error *live_feed_begin(struct live_feed *feed, struct recording *recording)
{
    *feed = (struct live_feed){recording, .lock = PTHREAD_MUTEX_INITIALIZER, .is_watched = true};
    for (size_t i = 0; i < RATE_PARTS; i++)
        feed->totals[i].time = clock_now();
    profile_init(&feed->whole, recording->pipeline->detail);
    struct error *error = worker_start(&feed->thread, take_parts, feed);
    feed->has_thread = !error;
    if (error)
        profile_deinit(&feed->whole);
    return error;
}

static void update_status(const struct live_feed *feed, struct live_status *status)
{
    const struct recording *recording = feed->recording;
    const struct recorder *recorder = &recording->recorder;
    struct tally_at newest = feed->totals[0], oldest = feed->totals[RATE_PARTS - 1];
    status->rate = (newest.samples - oldest.samples) * SECOND / MAX(newest.time - oldest.time, 1);
    status->lost = collector_counts(&recording->collector).lost + recorder->lost;
    status->watched = recorder->watched;
    status->offered = recorder->offered;
    uint64_t delivered = recorder->delivered_until;
    status->behind = recorder->leaves_gaps && !delivered
                         ? status->elapsed
                         : clock_now() - MIN(newest.time, delivered ?: UINT64_MAX);
}

void live_feed_deliver(struct live_feed *feed, struct explorer *explorer)
{
    pthread_mutex_lock(&feed->lock);
    for (size_t i = 0; i < feed->waiting.count; i++) {
        struct live_part *part = &feed->waiting.items[i];
        memmove(feed->totals + 1, feed->totals, sizeof feed->totals - sizeof *feed->totals);
        feed->totals[0].time = part->until;
        feed->totals[0].samples += part->profile.tree.total.samples;
        explorer_add(explorer, &part->profile, part->until);
        profile_deinit(&part->profile);
    }
    feed->waiting.count = 0;
    if (feed->shaping_error)
        explorer_notify(explorer, true, "%s", feed->shaping_error->message);
    pthread_mutex_unlock(&feed->lock);
    update_status(feed, &explorer->status);
}

void live_feed_dismiss(struct live_feed *feed)
{
    pthread_mutex_lock(&feed->lock);
    for (size_t i = 0; i < feed->waiting.count; i++)
        profile_deinit(&feed->waiting.items[i].profile);
    ARRAY_FREE(&feed->waiting);
    feed->is_watched = false;
    pthread_mutex_unlock(&feed->lock);
}

void live_feed_finish(struct live_feed *feed)
{
    if (!feed->has_thread)
        return;
    pthread_join(feed->thread, nullptr);
    struct collector *collector = &feed->recording->collector;
    profile_deinit(&collector->profile);
    collector->profile = feed->whole;
    collector->failure = error_first(collector->failure, feed->failure);
    error_free(feed->shaping_error);
}
