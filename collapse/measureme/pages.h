/* Sorting the pages of a measureme file into its streams.
 *
 * Strings and their index are held in memory. Events, which are most of a file, are left where they
 * are if the input can be read again, and come back last first: a span before those inside it. */
#pragma once

#include "lib/base/input.h"
#include "lib/format/measureme.h"

struct event_page {
    char *held;        /* nullptr if it is still in the file */
    uint64_t position; /* in the file */
    size_t size;
};

/* All zeroes is ready for pages_read(). */
struct pages {
    struct input *input;
    size_t id_size;               /* of ids and addresses: 4 or 8 bytes */
    struct buffer strings, index; /* whole streams, with their headers */
    ARRAY(struct event_page) event_pages;
    uint64_t event_bytes; /* in those pages */
    bool is_cut_short;

    struct buffer events, spare; /* the page being handed out */
};

/* A file that ends inside a page is no error: what is whole can be used. */
[[nodiscard]] struct error *pages_read(struct pages *pages, struct input *input);

/* Takes the last event that is left. `*found` is false if there is none. */
[[nodiscard]] struct error *pages_take_event(struct pages *pages, struct measureme_event *event,
                                             bool *found);

void pages_deinit(struct pages *pages);
