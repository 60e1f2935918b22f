/* The frames that a profile uses, labelled, with look-alikes merged, in a canonical order.
 *
 * Writers work on a catalog's entries rather than on frame ids. That makes their output the same
 * however the profile was built, and keeps out frames that no stack uses. */
#pragma once

#include "lib/profile/profile.h"

/* What must be equal for two frames to be one entry. */
enum sameness {
    SAME_LABEL,    /* as in folded text */
    SAME_FUNCTION, /* label, kind and module */
    SAME_FRAME,    /* everything */
};

struct label_style {
    bool lines;       /* "name:file:line" */
    bool suffixes;    /* "_[k]", "_[j]", "_[i]" or "_[w]" on frames that are FRAME_SUFFIXED */
    bool mark_kernel; /* "_[k]" on every kernel frame */
    bool mark_jit;    /* "_[j]" on every JIT frame */
};

struct catalog_entry {
    struct slice label; /* followed by a NUL */
    frame_id frame;     /* the first in canonical order of those that it stands for */
};

/* It borrows from the profile, which must not change meanwhile. */
struct catalog {
    ARRAY(struct catalog_entry) entries; /* bytewise by label; entry 0 is the root, with no label */
    uint32_t *entry_of;                  /* by frame id; 0 for a frame that is not used */
    struct arena labels;
};

/* The suffix that marks each kind of frame in folded text, or nullptr. */
extern const char *const frame_suffixes[FRAME_KIND_COUNT];

void catalog_init(struct catalog *catalog, const struct profile *profile, enum sameness sameness,
                  struct label_style style);
void catalog_deinit(struct catalog *catalog);
