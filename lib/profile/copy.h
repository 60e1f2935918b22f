/* Copying a profile, so that it can be shaped while the original stays as it is. */
#pragma once

#include "lib/profile/profile.h"

/* Initialises `copy` with everything in `original` but its notes. All ids mean the same in both. */
void profile_copy(struct profile *copy, const struct profile *original);
