/* A profile as one sequence of stacks for each thread, for the formats that show order.
 *
 * With a timeline the steps are its moments. Without one they are the profile's stacks, sorted as a
 * flame graph draws them. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/profile/outline.h"
#include "render/writer.h"

struct step {
    uint64_t time, weight; /* as in a moment */
    uint32_t row;          /* in the outline */
};

struct track {
    int32_t pid, tid;  /* either may be TASK_UNKNOWN */
    struct slice name; /* of the thread's frame in its last step; may be empty */
    uint64_t weight;
    ARRAY(struct step) steps; /* never empty */
};

/* It borrows from the profile, which must not change meanwhile. */
struct tracks {
    const struct profile *profile;
    struct catalog labels; /* what viewers are to tell apart */
    struct outline outline;
    uint32_t *label_of;       /* by row */
    ARRAY(struct track) list; /* by pid and tid */
    bool has_times;           /* on every step */
};

/* Asks readers for what tracks need; for `struct writer`. */
void tracks_require(const struct render_options *options, struct profile_detail *detail);

/* Unless `by_thread`, there is one track for all. Fails for a differential or a profile with
 * no weight, leaving nothing to free. */
[[nodiscard]] struct error *tracks_init(struct tracks *tracks, const struct profile *profile,
                                        struct label_style style, bool by_thread);
void tracks_deinit(struct tracks *tracks);

/* The stack of one step after another. All zeroes is an empty one. */
struct step_stack {
    ARRAY(uint32_t) labels; /* outermost first */
    uint32_t row;
};

/* Makes it the stack of `row`, in time that goes with the change and not with the depth. Returns
 * how many of its labels were left in place. */
size_t tracks_move_stack(const struct tracks *tracks, struct step_stack *stack, uint32_t row);

/* The command, with what a viewer could not know: "make (filters left 40%)". */
void tracks_add_title(struct buffer *out, const struct tracks *tracks);
