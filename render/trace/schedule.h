/* Placing a track's steps on a time axis, and joining them into one interval for each call. */
#pragma once

#include "render/tracks.h"

/* How weights become lengths. */
enum pacing {
    PACE_BY_TIME,   /* they are nanoseconds */
    PACE_BY_GAPS,   /* they are not, but steps have times: each lasts until the next is due */
    PACE_BY_WEIGHT, /* nothing is known about time: each unit takes one tick */
};

struct interval {
    uint64_t start, end; /* in ticks */
    uint32_t label;
};

struct schedule {
    const struct tracks *tracks;
    enum pacing pacing;               /* a tick is a nanosecond, except in PACE_BY_WEIGHT */
    uint64_t grain;                   /* intervals start and end on multiples of this */
    uint64_t origin;                  /* the time of the first step of all */
    uint64_t usual_gap;               /* between a thread's samples, for PACE_BY_GAPS */
    ARRAY(struct interval) intervals; /* of the last track; a caller precedes its callees */
    ARRAY(size_t) open;               /* the intervals of the current stack */
    struct step_stack stack;
};

void schedule_init(struct schedule *schedule, const struct tracks *tracks);
void schedule_deinit(struct schedule *schedule);

/* Replaces the intervals with those of `track`. Any two of them are nested or apart. */
void schedule_track(struct schedule *schedule, const struct track *track);
