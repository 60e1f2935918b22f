/* The samples behind the screen: the last few seconds as they came, and all before that as one
 * profile. A profile from a file is simply old. */
#pragma once

#include "lib/base/clock.h"
#include "lib/profile/differential.h"
#include "lib/profile/functions.h"
#include "render/terminal/glossary.h"

constexpr uint64_t RECENT_TIME = 5 * SECOND;

/* A profile, with what has been worked out from it. */
struct batch {
    struct profile profile;
    uint64_t time;                             /* when it came */
    term_id *terms;                            /* by frame id; nullptr until they are asked for */
    struct function_table *tables[SIDE_COUNT]; /* the same */
    struct profile *before;                    /* the baseline of a differential; the same */
};

struct history {
    struct batch *old;
    ARRAY(struct batch *) recent; /* oldest first */
};

/* Leaves `profile` empty. */
NEVER_NULL struct batch *batch_new(struct profile *profile, uint64_t time);

const term_id *batch_terms(struct batch *batch, struct glossary *glossary);

/* Only a differential has a SIDE_BEFORE. Both sides have the frame ids of the profile. */
const struct function_table *batch_functions(struct batch *batch, enum side side, bool by_line);

void history_init(struct history *history);
void history_deinit(struct history *history);

/* Says whether the oldest of the recent batches is no longer recent at `now`. */
bool history_has_expired(const struct history *history, uint64_t now);

/* Merges that batch into the old one. */
void history_retire(struct history *history);

/* Moves all of `later` into `history`. */
void history_append(struct history *history, struct history *later);
