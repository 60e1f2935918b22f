/* A profile as uncompressed pprof messages: one, or parts that each stand alone.
 *
 *     for (size_t next = 0; next < encoder.stacks.count; part.size = 0) {
 *         next += pprof_encode_within(&encoder, next, 16000, 2000000, &part);
 *         send(&part);
 *     }
 *
 * The bytes depend on what the profile holds, not on how it was built. Once an encoder is made, any
 * number of threads may encode with it. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/profile/outline.h"

/* All zeroes suits `go tool pprof`. */
struct pprof_style {
    const char *type, *unit; /* of the weights; nullptr names them after the profile's facts */
    bool no_counts;          /* the weight is the only value, even if sample counts are known */
    bool no_thread_labels;
    size_t longest_string; /* a longer one keeps its start; 0 for no limit */
};

/* What becomes one of pprof's samples. */
struct pprof_stack {
    uint32_t row;
    bool is_baseline;
};

/* It borrows from the profile and the style's strings, which must not change meanwhile. */
struct pprof_encoder {
    const struct profile *profile;
    struct pprof_style style;
    struct catalog catalog;
    struct outline outline;
    module_id program; /* which pprof names the profile after; may be 0 */
    ARRAY(struct pprof_stack) stacks;
    struct call_tree locations; /* paths of catalog entries: a function, then those inlined in it */
    struct pprof_place {
        node_id location;
        uint32_t caller; /* the row of the next location outwards; 0 if there is none */
        thread_id thread;
    } *places; /* by row */
};

/* Fails, leaving nothing to free, if the weights are too large for pprof's signed values. */
[[nodiscard]] struct error *pprof_encoder_init(struct pprof_encoder *encoder,
                                               const struct profile *profile,
                                               struct pprof_style style);
void pprof_encoder_deinit(struct pprof_encoder *encoder);

/* Appends a message with `count` stacks from `first` on, and only the table entries that they use.
 * Every part has the profile's start and duration. Only the first has its quality counts, which
 * add up when the parts are merged. */
void pprof_encode(const struct pprof_encoder *encoder, size_t first, size_t count,
                  struct buffer *out);

/* The same, with as many stacks as keep within both limits; returns that number. It is at least 1,
 * so a single stack may pass `most_bytes`. */
size_t pprof_encode_within(const struct pprof_encoder *encoder, size_t first, size_t most_stacks,
                           size_t most_bytes, struct buffer *out);
