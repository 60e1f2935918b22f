/* Weights and counts as people read them, spelt the same way in every output. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/profile/profile.h"

/* "1,234,567" */
void amount_add_count(struct buffer *out, uint64_t count);

/* Three significant digits: "412 ms", "1.25 s"; from 100 seconds on, "3 min 20 s". */
void amount_add_time(struct buffer *out, uint64_t nanoseconds);

/* "12.3%". Only the whole is "100%", and only nothing is "0%". */
void amount_add_share(struct buffer *out, uint64_t part, uint64_t whole);

/* A weight in the profile's unit: "1.25 s", "4,096 samples", "81,920 cycles"; "12.5" if the unit is
 * unknown. */
void amount_add_weight(struct buffer *out, const struct profile *profile, uint64_t weight);
