/* Taking a recording in parts. */
#include "cmd/session/live_feed.h"

#include <ctype.h>

#include "lib/base/workers.h"
#include "lib/profile/copy.h"
#include "lib/profile/merge.h"
#include "render/terminal/screen.h"

enum {
    MOST_NOTES = 32
};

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

/* A note that starts with a share of one part would not be true of the whole. */
static void keep_lasting_notes(const struct live_feed *feed, struct profile *part)
{
    size_t kept = 0;
    for (size_t i = 0; i < part->notes.count; i++) {
        struct profile_note note = part->notes.items[i];
        if (isdigit((uint8_t)note.text[0]) || feed->whole.notes.count >= MOST_NOTES)
            free(note.text);
        else
            part->notes.items[kept++] = note;
    }
    part->notes.count = kept;
}

/* Losses are summed here, since merging ignores the facts of a part with no samples. */
static void add_part(struct live_feed *feed, struct profile *part, uint64_t until)
{
    offer(feed, part, until);
    feed->lost += part->facts.quality[QUALITY_LOST];
    keep_lasting_notes(feed, part);
    feed->failure = error_first(feed->failure, profile_merge(&feed->whole, part));
}

static void *take_parts(void *argument)
{
    struct live_feed *feed = argument;
    struct collector *collector = &feed->recording->collector;
    uint64_t until = clock_now();
    for (bool taken = true; taken;) {
        until = MAX(until + REFRESH_INTERVAL, clock_now());
        struct profile part;
        profile_init(&part, feed->whole.detail);
        feed->failure = error_first(feed->failure, collector_take(collector, until, &part, &taken));
        add_part(feed, taken ? &part : &collector->profile, MIN(until, clock_now()));
        profile_deinit(&part);
    }
    return NULL;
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
    pthread_join(feed->thread, NULL);
    struct collector *collector = &feed->recording->collector;
    profile_deinit(&collector->profile);
    collector->profile = feed->whole;
    collector->profile.facts.quality[QUALITY_LOST] = feed->lost;
    collector->failure = error_first(collector->failure, feed->failure);
    error_free(feed->shaping_error);
}
