/* The two kinds of file in which runtimes list the code that they generate. Each parser takes the
 * bytes that it has not yet used, and returns how many of them were whole records. */
#pragma once

#include "lib/symbols/jit_index.h"

/* Lines of "START SIZE name", which have no times of their own. */
size_t perf_map_parse(struct jit_index *index, struct slice text, struct jit_birth birth);

/* At the start of a file, only the last field may be set. */
struct jitdump {
    bool has_header;
    bool is_unusable;
    bool is_out_of_step; /* the next byte may not start a record */
    uint32_t pid;
    uint64_t last_time;
    bool has_own_clock; /* its times cannot be compared with those of samples */
};

size_t jitdump_parse(struct jit_index *index, struct jitdump *dump, struct slice bytes);
