/* The stage that sends profiles to a Pyroscope server. */
#pragma once

#include "cmd/options/option.h"
#include "lib/profile/profile.h"
#include "lib/push/courier.h"

struct push_settings {
    struct endpoint endpoint; /* without credentials */
    string_list labels;       /* "KEY=VALUE" */
    bool label_threads;
};

struct pusher;

/* Checks the settings, which it borrows, and takes the credentials from the environment.
 * `*pusher` is nullptr if the settings have no URL. */
[[nodiscard]] struct error *pusher_new(const struct push_settings *settings,
                                       struct pusher **pusher);
void pusher_free(struct pusher *pusher);

/* Makes pusher_push() leave profiles in a spool, from which a thread sends them. A nullptr `folder`
 * is the user's state folder. */
[[nodiscard]] struct error *pusher_start_spool(struct pusher *pusher, const char *folder,
                                               uint64_t most_bytes);

/* Gives that thread a few more seconds, and says what became of the profiles. Fails if any were
 * lost. */
[[nodiscard]] struct error *pusher_finish_spool(struct pusher *pusher);

/* Without a spool, returns once the server has accepted every part, or after retries have failed.
 */
[[nodiscard]] struct error *pusher_push(struct pusher *pusher, const struct profile *profile);
