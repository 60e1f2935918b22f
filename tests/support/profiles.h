/* Making and comparing profiles in unit tests. */
#pragma once

#include "render/writer.h"

/* Fails the test, showing the message, if `error` is not NULL. */
void expect_success(struct error *error);

/* Fails the test unless `error` has `words` in its message. Frees it. */
void expect_failure(struct error *error, const char *words);

/* Adds one sample of "root;caller;leaf" and returns its node. */
node_id add_stack(struct profile *profile, const char *stack, uint64_t weight);

/* A seeded generator: a number below `limit`. */
uint32_t random_below(uint64_t *state, uint32_t limit);

/* Adds `count` stacks over a few names, chosen to collide, recurse and sort awkwardly. */
void add_random_stacks(struct profile *profile, uint64_t *state, unsigned count);

/* Returns what the named writer makes of the profile with default options. The caller frees it. */
char *written_as(const struct profile *profile, const char *format);

/* Fails the test unless the profile's folded form is `expected`. */
void expect_folded(const struct profile *profile, const char *expected);
