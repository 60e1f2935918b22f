/* Fetching files by build id from the servers in DEBUGINFOD_URLS. libdebuginfod is loaded only when
 * it is needed, because it and libcurl would add milliseconds to every start. Thread-safe. */
#pragma once

#include <stdatomic.h>

#include "lib/symbols/elf_file.h"

enum debuginfod_kind {
    DEBUGINFOD_BINARY,
    DEBUGINFOD_DEBUG_FILE
};

/* Whether the user has named any servers. */
bool debuginfod_is_wanted(void);

/* Whether that is so, and the binary at `path` is worth asking them about. */
bool debuginfod_may_have(const char *path);

/* Returns the file, from the client's cache or a server, if it really has that id; or nullptr.
 * Gives up within a second of `*cancelled` becoming true. */
struct elf_file *debuginfod_fetch(enum debuginfod_kind kind, const struct build_id *id,
                                  atomic_bool *cancelled);
