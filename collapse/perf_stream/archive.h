/* The sum of the windows that have been taken, still by site. So the whole recording can be named
 * when it has ended, with names that came too late for its parts: a JVM's map, a download. */
#pragma once

#include "collapse/perf_stream/source.h"

/* Private. */
struct archive {
    struct window window;
    struct interner sites, images; /* of pointers, in the order of the window's */
    ARRAY(uint64_t) image_samples, event_samples;
    uint64_t start;
    uint64_t without_callers, not_unwound, throttles, damaged_records;
};

void archive_init(struct archive *archive, struct profile_detail detail);

/* Before the images go, since it retains some. */
void archive_deinit(struct archive *archive);

/* Adds the intake's window, which has been closed, and the counts that go with it. */
void archive_add(struct archive *archive, const struct intake *intake);

/* Moves the sum into the intake, as if nothing had been taken. No records may follow. */
void archive_restore(struct archive *archive, struct intake *intake);
