/* Samples from a running recording to the live screen.
 *
 * A thread takes what the collector has counted four times a second, and so is the one to wait when
 * naming is slow. It leaves a shaped copy of each part for the screen. The outputs get the whole,
 * unshaped: the collector's, which has the names that came late, or else the sum of the parts. */
#pragma once

#include "cmd/session/recording.h"
#include "render/terminal/explorer.h"

constexpr uint64_t REFRESH_INTERVAL = 250 * MILLISECOND;

enum {
    RATE_PARTS = 12 /* the rate is over this many */
};

struct live_part {
    struct profile profile;
    uint64_t until;
};

/* Private. */
struct live_feed {
    struct recording *recording;
    struct profile whole;
    struct error *failure;
    pthread_t thread;
    bool has_thread;

    pthread_mutex_t lock;
    ARRAY(struct live_part) waiting;
    struct error *shaping_error;
    bool is_watched;

    /* The screen's: */
    struct tally_at {
        uint64_t time, samples;
    } totals[RATE_PARTS]; /* the newest first */
};

[[nodiscard]] struct error *live_feed_begin(struct live_feed *feed, struct recording *recording);

/* Gives the explorer the parts that wait, and the figures of its status that follow from them. */
void live_feed_deliver(struct live_feed *feed, struct explorer *explorer);

/* Says that nobody is looking any more. */
void live_feed_dismiss(struct live_feed *feed);

/* Once the collector has been ended: waits for it, and puts back in its profile all that was taken.
 */
void live_feed_finish(struct live_feed *feed);
