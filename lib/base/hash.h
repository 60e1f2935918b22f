/* Hashes for tables. They are the same on every machine, and never stand in for the key. */
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "lib/base/slice.h"

static inline uint32_t hash_bytes(struct slice bytes)
{
#ifdef __clang_analyzer__ /* which takes seconds over xxHash at every call */
    uint32_t hash_opaque(struct slice bytes);
    return hash_opaque(bytes);
#else
    return (uint32_t)XXH3_64bits(bytes.data, bytes.size);
#endif
}
