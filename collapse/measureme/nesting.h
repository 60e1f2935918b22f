/* Making stacks from one thread's spans, which arrive latest end first.
 *
 * A span's caller is the innermost one that contains it. Its stack gets one sample, and the time
 * that is in none of its callees, so self times add up to each outermost span's length. */
#pragma once

#include "lib/profile/profile.h"

struct span {
    uint64_t start, end;
    frame_id frame;
};

struct open_span {
    uint64_t start, end;
    uint64_t unspent_until; /* its time from here to its end has been counted */
    node_id node;
};

/* Set the first three, and zero the rest. */
struct nesting {
    struct profile *profile;
    node_id root;
    thread_id thread;
    ARRAY(struct open_span) open;
    uint64_t overlaps; /* callees that ran on into the next, and were cut off there */
};

/* Moments are added to the timeline last first, with times from the start of the file. */
[[nodiscard]] struct error *nesting_add(struct nesting *nesting, struct span span);

/* Counts the spans that are still open, and frees them. */
void nesting_finish(struct nesting *nesting);
