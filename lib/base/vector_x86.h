/* Comparing 32 bytes at once with AVX2. Bit N of a result is for byte N. */
#pragma once

#include <immintrin.h>

#include "lib/base/compiler.h"

enum {
    VECTOR_SIZE = 32
};

/* Marks a function that may be called only if vector_available(). */
#define VECTOR_CODE __attribute__((target("avx2,bmi,bmi2,lzcnt")))

static inline bool vector_available(void)
{
    /* Every CPU that has these two has the older bit-counting instructions as well. */
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
}

VECTOR_CODE static inline uint32_t vector_equal(const char *a, const char *b)
{
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_loadu_si256((const void *)a),
                                                            _mm256_loadu_si256((const void *)b)));
}

VECTOR_CODE static inline __m256i vector_match(const char *bytes, char byte)
{
    return _mm256_cmpeq_epi8(_mm256_loadu_si256((const void *)bytes), _mm256_set1_epi8(byte));
}

VECTOR_CODE static inline uint32_t vector_find(const char *bytes, char byte)
{
    return (uint32_t)_mm256_movemask_epi8(vector_match(bytes, byte));
}

/* Finds `byte` where `next` does not follow it, for which it reads one byte more. */
VECTOR_CODE static inline uint32_t vector_find_unless(const char *bytes, char byte, char next)
{
    return (uint32_t)_mm256_movemask_epi8(
        _mm256_andnot_si256(vector_match(bytes + 1, next), vector_match(bytes, byte)));
}
