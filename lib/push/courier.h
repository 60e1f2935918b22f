/* Posting requests to a Pyroscope server, and judging its answers. One thread at a time may use a
 * courier. No error or reason holds a credential. */
#pragma once

#include <stdatomic.h>

#include "lib/base/error.h"
#include "lib/base/slice.h"

/* All but the URL may be nullptr. */
struct endpoint {
    const char *url; /* the server's base */
    const char *tenant;
    const char *user, *password;
    const char *token;
    const char *authority; /* a file of certificates to trust instead of the system's */
    bool allow_cleartext;  /* credentials may go to another machine without TLS */
};

enum outcome {
    OUTCOME_ACCEPTED,
    OUTCOME_TRY_AGAIN,   /* a network error, 408, 429 or 5xx */
    OUTCOME_REFUSED,     /* these bytes will never be accepted */
    OUTCOME_MISDIRECTED, /* none will, until the URL, credentials or certificates are put right */
};

struct receipt {
    enum outcome outcome;
    const char *reason; /* valid until the next post */
    uint64_t pause;     /* nanoseconds to wait before the next post */
};

struct courier;

/* Checks the endpoint and copies what it needs. Sends nothing. */
[[nodiscard]] struct error *courier_new(const struct endpoint *endpoint, struct courier **result);
void courier_free(struct courier *courier);

/* Text that tells apart those who get the profiles: by server, tenant and user. Hosted services
 * have one URL for many customers, and the user says whose a profile is. */
const char *courier_recipient(const struct courier *courier);

/* Makes one attempt, which is given up soon after clock_now() passes `*deadline`. The pause grows
 * with each failure in a row, and is never less than the server asked for. */
struct receipt courier_post(struct courier *courier, struct slice request,
                            const _Atomic uint64_t *deadline);

/* The part of the last pause that the server asked for. */
uint64_t courier_asked_pause(const struct courier *courier);

/* Posts until the server accepts the request, fails it for good, or `patience` runs out. */
[[nodiscard]] struct error *courier_deliver(struct courier *courier, struct slice request,
                                            uint64_t patience);
