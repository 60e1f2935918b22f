/* Cutting a profile into requests, and handing them on. */
#include "cmd/session/pusher.h"

#include "cmd/message.h"
#include "cmd/session/credentials.h"
#include "cmd/session/series.h"
#include "collapse/events.h"
#include "lib/base/clock.h"
#include "lib/profile/copy.h"
#include "lib/push/sender.h"
#include "render/pprof/encoder.h"

#define DIRECT_PATIENCE (15 * SECOND) /* for each part, while a user waits */
#define EXIT_PATIENCE (5 * SECOND)    /* well within what service managers allow after SIGTERM */

struct pusher {
    const struct push_settings *settings;
    struct courier *courier;
    struct spool spool;
    struct sender *sender; /* nullptr without a spool */
};

static struct error *hire_courier(struct endpoint endpoint, struct courier **courier)
{
    struct credentials credentials;
    struct error *error = credentials_take(&credentials);
    endpoint.user = credentials.user;
    endpoint.password = credentials.password;
    endpoint.token = credentials.token;
    error = error ?: courier_new(&endpoint, courier);
    credentials_deinit(&credentials);
    return error_context(error, "--push");
}

struct error *pusher_new(const struct push_settings *settings, struct pusher **pusher)
{
    *pusher = nullptr;
    const struct endpoint *endpoint = &settings->endpoint;
    if (!endpoint->url) {
        if (settings->labels.count || settings->label_threads || endpoint->tenant ||
            endpoint->authority || endpoint->allow_cleartext)
            return error_new("the options for pushing need --push URL");
        return nullptr;
    }
    TRY(error_context(series_check_labels(&settings->labels), "--label"));
    struct courier *courier = nullptr;
    TRY(hire_courier(*endpoint, &courier));
    *pusher = memory_new(1, sizeof **pusher);
    **pusher = (struct pusher){settings, courier};
    return nullptr;
}

void pusher_free(struct pusher *pusher)
{
    if (!pusher)
        return;
    if (pusher->sender)
        sender_finish(pusher->sender, 0);
    spool_deinit(&pusher->spool);
    courier_free(pusher->courier);
    free(pusher);
}

/* ---- The spool ---- */

static void report(const char *news)
{
    message_error(error_new("%s", news));
}

static char *usual_spool_folder(void)
{
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    if (state && state[0] == '/')
        return memory_format("%s/cflame/spool", state);
    return home && *home ? memory_format("%s/.local/state/cflame/spool", home) : nullptr;
}

struct error *pusher_start_spool(struct pusher *pusher, const char *folder, uint64_t most_bytes)
{
    const char *recipient = courier_recipient(pusher->courier);
    char *parent = folder && *folder ? memory_copy_string(folder) : usual_spool_folder();
    struct error *error = parent ? spool_init(&pusher->spool, parent, recipient, most_bytes)
                                 : error_new("HOME is not set");
    free(parent);
    TRY(error_context(error, "name a folder for unsent profiles with --spool"));
    return sender_start(pusher->courier, &pusher->spool, report, &pusher->sender);
}

struct error *pusher_finish_spool(struct pusher *pusher)
{
    struct delivery delivery = sender_finish(pusher->sender, EXIT_PATIENCE);
    pusher->sender = nullptr;
    message("profiles pushed: %zu", delivery.accepted);
    if (delivery.waiting)
        message_error(error_new("profiles that wait in %s for the next run: %zu",
                                pusher->spool.folder, delivery.waiting));
    return delivery.lost ? error_new("profiles lost in pushing: %zu", delivery.lost) : nullptr;
}

/* ---- Parts ---- */

/* The server shows time, so samples taken at a known rate become that. Those of other events
 * than a clock, or of threads that may have been blocked, are no measure of it. */
static void weigh_by_time(struct profile *profile)
{
    struct facts *facts = &profile->facts;
    struct slice event = profile_fact(profile, FACT_EVENT);
    if (facts->unit != UNIT_SAMPLES || !facts->frequency || facts->wall_clock ||
        (event.size && !event_is_clock(event)))
        return;
    struct call_tree *tree = &profile->tree;
    uint64_t period = SECOND / facts->frequency;
    tree->too_heavy |= ckd_mul(&tree->total.weight, tree->total.weight, period);
    for (size_t i = 0; i < tree->nodes.count; i++)
        tree->nodes.items[i].self.weight *= period;
    facts->unit = UNIT_NANOSECONDS;
}

static struct error *hand_on(struct pusher *pusher, const struct series *series, struct slice pprof)
{
    struct buffer request = {0};
    push_request_add(&request, &series->labels, pprof);
    struct error *error = nullptr;
    if (pusher->sender)
        sender_add(pusher->sender, buffer_slice(&request));
    else
        error = courier_deliver(pusher->courier, buffer_slice(&request), DIRECT_PATIENCE);
    buffer_deinit(&request);
    return error;
}

static struct error *push_parts(struct pusher *pusher, struct profile *profile,
                                const struct series *series)
{
    struct pprof_encoder encoder;
    struct pprof_style style = {series->type, series->unit, .no_counts = true,
                                .no_thread_labels = !pusher->settings->label_threads,
                                .longest_string = PUSH_LONGEST_STRING};
    TRY(pprof_encoder_init(&encoder, profile, style));
    struct buffer part = {0};
    struct error *error = nullptr;
    for (size_t sent = 0; sent < encoder.stacks.count && !error; part.size = 0) {
        size_t count =
            pprof_encode_within(&encoder, sent, PUSH_MOST_STACKS, PUSH_MOST_BYTES, &part);
        error = hand_on(pusher, series, buffer_slice(&part));
        if (error && sent)
            error = error_context(error, "after %zu of %zu stacks", sent, encoder.stacks.count);
        sent += count;
        /* The server's queries take profiles with the same labels and millisecond for copies. */
        profile->facts.start += MILLISECOND;
    }
    buffer_deinit(&part);
    pprof_encoder_deinit(&encoder);
    return error;
}

struct error *pusher_push(struct pusher *pusher, const struct profile *profile)
{
    const struct facts *facts = &profile->facts;
    if (facts->differential || facts->scale)
        return error_new("cannot push %s", facts->scale ? "fractional weights" : "a differential");
    if (profile_is_empty(profile))
        return nullptr;

    struct profile copy;
    profile_copy(&copy, profile);
    weigh_by_time(&copy);
    copy.facts.start = facts->start ?: clock_read(CLOCK_REALTIME);
    struct series series;
    series_init(&series, &copy, &pusher->settings->labels);
    struct error *error = profile_check(&copy) ?: push_parts(pusher, &copy, &series);
    series_deinit(&series);
    profile_deinit(&copy);
    return error_context(error, "cannot push");
}
