/* What a measureme file says about the process that wrote it. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/profile/profile.h"

/* Sets the profile's facts from `json`, which it changes, and returns the process id or
 * TASK_UNKNOWN. The command's arguments are left out. */
int32_t metadata_read(struct buffer *json, struct profile *profile);
