/* Writing a measureme file. The caller locks.
 *
 * Strings reach the file before the events that use them, so it is readable wherever it stops. */
#pragma once

#include "lib/cflame/spans_text.h"
#include "lib/format/measureme.h"

struct spans_file;

/* Writes the headers and the metadata. `calendar` is time 0, in nanoseconds since 1970. Returns 0
 * or an errno value. */
int spans_file_open(struct spans_file **opened, const char *path, const char *command,
                    uint64_t calendar);

/* Closes and frees it, without a flush. Returns its first error. */
int spans_file_close(struct spans_file *file);

/* Writes what has been added. Returns the first error, after which nothing more is written. */
int spans_file_flush(struct spans_file *file);
int spans_file_error(const struct spans_file *file);

/* Makes `text` the string of `count` virtual ids from `first` on. */
void spans_file_add_name(struct spans_file *file, uint64_t first, uint32_t count, const char *text);

/* Returns the id of `label` followed by `arguments`, each of which starts with its separator. */
uint64_t spans_file_add_arguments(struct spans_file *file, uint64_t label, const char *arguments);

void spans_file_add_event(struct spans_file *file, struct measureme_event event);
