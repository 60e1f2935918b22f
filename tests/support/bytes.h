/* Giving a binary reader bytes to read, whole or damaged. */
#pragma once

#include "collapse/reader.h"

/* Reads into `profile`, which the caller has made. `filter` is the event filter, or NULL. */
[[nodiscard]] struct error *read_bytes(const struct reader *reader, struct slice bytes,
                                       const char *filter, struct profile *profile);

/* Reads `bytes` cut at every length, and with each byte changed in turn. Fails the test unless each
 * is refused or gives a profile that can be written. Returns how many were refused. */
size_t read_damaged(const struct reader *reader, struct slice bytes);
