/* Telling the user why frames have no names, and what would give them some. */
#pragma once

#include "collapse/perf_stream/window.h"

/* Which runtime, if any, a process that maps this file is. */
enum runtime runtime_of_file(struct slice path);

/* Whether much of the window has no names, in a module whose debug file may yet be downloaded. Its
 * names must have been finished. */
bool advice_awaits_download(const struct window *window);

/* Adds notes to the profile that `window` has been exported to. */
void advice_add(const struct window *window, struct profile *profile);
