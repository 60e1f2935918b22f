/* How a profile is named and labelled for Pyroscope. */
#pragma once

#include "cmd/options/option.h"
#include "lib/profile/profile.h"
#include "lib/push/request.h"

struct series {
    push_labels labels;
    char *type;       /* of the profile's one value */
    const char *unit; /* of the same */
};

/* Checks the user's "KEY=VALUE" words against the server's rules. */
[[nodiscard]] struct error *series_check_labels(const string_list *words);

/* `words` must have passed that check. */
void series_init(struct series *series, const struct profile *profile, const string_list *words);
void series_deinit(struct series *series);
