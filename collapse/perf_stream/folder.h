/* The folders that perf writes. Each holds an ordinary recording, "data". With --threads the
 * kernel's records are beside it, in a "data.N" for each buffer; with --kcore, the kernel's names
 * are. */
#pragma once

#include "collapse/perf_stream/source.h"

/* Feeds the parts that lie beside the file at `path`, all abreast in time. */
[[nodiscard]] struct error *folder_feed_parts(struct source *source, const char *path,
                                              bool *is_cut_short);

/* The path of the kernel's names beside the file at `path`, or nullptr. The caller frees it. */
char *folder_find_kallsyms(const char *path);
