/* A thread that sends what is in a spool, oldest first, so that whoever adds to it never waits for
 * the network. It starts with what earlier runs left there. */
#pragma once

#include "lib/push/courier.h"
#include "lib/push/spool.h"

/* Counts of requests. */
struct delivery {
    size_t accepted;
    size_t lost;    /* refused by the server, or without room in the spool */
    size_t waiting; /* still in the spool */
};

struct sender;

/* Borrows the courier and the spool. `report` gets each piece of news, on any thread. */
[[nodiscard]] struct error *sender_start(struct courier *courier, const struct spool *spool,
                                         void (*report)(const char *news), struct sender **result);

/* Stores a request, in memory if the spool fails, and returns. One thread at a time may call it. */
void sender_add(struct sender *sender, struct slice request);

/* Sends for up to `patience` more, and frees the sender. */
struct delivery sender_finish(struct sender *sender, uint64_t patience);
