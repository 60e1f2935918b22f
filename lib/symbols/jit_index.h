/* Generated functions by address and time. It can be added to between look-ups, at a constant cost.
 * All zeroes is an empty index. Not thread-safe. */
#pragma once

#include "lib/base/interner.h"
#include "lib/symbols/jit.h"

/* A function appeared at some time from `earliest` to `latest`. */
struct jit_birth {
    uint64_t earliest, latest;
};

struct jit_index {
    struct arena arena;
    ARRAY(struct jit_entry *) entries; /* in the order in which they appeared */
    size_t witnessed;                  /* how many of them a sample has shown to exist */
    struct interner names;
    struct interner bucket_keys;
    ARRAY(struct jit_entry *) buckets;
    uint64_t widths; /* a bit for each size of bucket in use */
};

/* Functions must be added in the order in which they appeared. */
void jit_index_add(struct jit_index *index, struct jit_function function, struct jit_birth birth);

/* As jit_code_find(). */
const struct jit_function *jit_index_find(struct jit_index *index, uint64_t address, uint64_t time);

/* The same for code that is not known to have run, leaving out what surely came after `time`. */
const struct jit_function *jit_index_find_made_by(const struct jit_index *index, uint64_t address,
                                                  uint64_t time);

void jit_index_deinit(struct jit_index *index);
