/* PCRE2 patterns, matched against names as UTF-8; bytes that are not UTF-8 match nothing.
 *
 * A pattern that backtracks without end is an error, never a hang. A pattern holds the state of
 * its matching, so one thread at a time may use it. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/profile/profile.h"

struct pattern;

enum pattern_flag {
    PATTERN_ANY_CASE = 1,
    PATTERN_LITERAL = 2, /* no character is special */
    PATTERN_WHOLE = 4,   /* it must match all of a name */
};

/* The error says where in `text` the mistake is. */
[[nodiscard]] struct error *pattern_new(struct pattern **pattern, struct slice text,
                                        unsigned flags);

/* Takes nullptr too. */
void pattern_free(struct pattern *pattern);

/* As it was given. */
const char *pattern_text(const struct pattern *pattern);

/* Says whether the pattern matches anywhere in `name`. */
[[nodiscard]] struct error *pattern_match(struct pattern *pattern, struct slice name,
                                          bool *matches);

/* Appends `name` with every match replaced. In `replacement`, "$1" stands for the first group and
 * "$$" for a dollar sign. */
[[nodiscard]] struct error *pattern_replace(struct pattern *pattern, struct slice name,
                                            struct slice replacement, struct buffer *out);

/* Returns a set of names with nothing in it: a flag for each of the profile's strings. It is good
 * until the profile gets another string. The caller frees it. */
bool *name_set_new(const struct profile *profile);

/* Adds to `names` the names of frames that match, trying each distinct name once. `*any` says
 * whether there are any. */
[[nodiscard]] struct error *pattern_select(struct pattern *pattern, const struct profile *profile,
                                           bool *names, bool *any);
