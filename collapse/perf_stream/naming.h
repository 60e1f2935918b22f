/* Giving sites their frames. */
#pragma once

#include "collapse/perf_stream/image.h"

/* Names `sites`, which are all in `image`. The first call for an image loads its symbols, even with
 * no sites. Calls for different images may run at once. */
void naming_name_sites(struct image *image, const site_list *sites, bool show_addresses);

/* Looks for symbols that have come since the image's sites were named: a JVM's map, a download.
 * If there are any, returns true, and the sites that they may concern lose their frames. */
bool naming_forget_outdated(struct image *image);
