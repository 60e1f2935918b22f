/* What the parts of the pprof reader share. */
#pragma once

#include "collapse/reader.h"
#include "lib/format/pprof.h"

struct pprof_source {
    const Pprof__Profile *message;
    const struct read_options *options;
    struct profile *profile;
    const char *damage; /* the first that was met, in words */
};

/* As with a cursor, work goes on with an empty value: check `damage` after each sample. */
static inline void pprof_damaged(struct pprof_source *source, const char *damage)
{
    source->damage = source->damage ?: damage;
}

static inline struct slice pprof_string(struct pprof_source *source, uint64_t index)
{
    if (index >= source->message->n_strings) {
        pprof_damaged(source, "a string is missing from its table");
        return SLICE("");
    }
    ProtobufCBinaryData text = source->message->strings[index];
    return text.len ? (struct slice){(const char *)text.data, text.len} : SLICE("");
}
