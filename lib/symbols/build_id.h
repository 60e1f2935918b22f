/* The linker's fingerprint of a binary. */
#pragma once

#include "lib/base/slice.h"

enum {
    BUILD_ID_LIMIT = 64,
    BUILD_ID_PERF_LIMIT = 20 /* perf cuts longer ids to this, and once padded shorter ones */
};

/* All zeroes is "no id". */
struct build_id {
    uint8_t size;
    char bytes[BUILD_ID_LIMIT];
};

struct build_id_text {
    char hex[2 * BUILD_ID_LIMIT + 1];
};

struct build_id build_id_of(struct slice bytes);

static inline struct slice build_id_slice(const struct build_id *id)
{
    return (struct slice){id->bytes, id->size};
}

/* Whether both exist and are the same, as far as perf would have recorded them. */
bool build_id_matches(const struct build_id *a, const struct build_id *b);

struct build_id_text build_id_text(const struct build_id *id);

/* The id in a run of ELF notes, if there is one. */
struct build_id build_id_in_notes(struct slice notes);
