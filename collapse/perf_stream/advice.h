/* Telling the user why frames have no names, and what would give them some. */
#pragma once

#include "collapse/perf_stream/window.h"

/* Which runtime, if any, a process that maps this file is. */
enum runtime runtime_of_file(struct slice path);

/* Adds notes to the profile that `window` has been exported to. */
void advice_add(const struct window *window, struct profile *profile);
