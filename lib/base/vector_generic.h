/* Comparing 32 bytes at once with whatever vectors every CPU of the target has, such as NEON.
 * Bit N of a result is for byte N. */
#pragma once

#include <string.h>

#include "lib/base/compiler.h"

enum {
    VECTOR_SIZE = 32
};

#define VECTOR_CODE

typedef char half_vector __attribute__((vector_size(16), aligned(1), may_alias));

static inline bool vector_available(void)
{
    return true;
}

/* The multiplication gathers one bit from each of a word's bytes into its top byte. */
static inline uint32_t half_vector_equal(half_vector a, half_vector b)
{
    half_vector equal = (half_vector)(a == b);
    uint64_t words[2];
    memcpy(words, &equal, sizeof words);
    uint64_t low = (words[0] & 0x8040201008040201U) * 0x0101010101010101U >> 56;
    uint64_t high = (words[1] & 0x8040201008040201U) * 0x0101010101010101U >> 56;
    return (uint32_t)(low | high << 8);
}

static inline uint32_t vector_equal(const char *a, const char *b)
{
    const half_vector *left = (const void *)a, *right = (const void *)b;
    return half_vector_equal(left[0], right[0]) | half_vector_equal(left[1], right[1]) << 16;
}

static inline uint32_t vector_find(const char *bytes, char byte)
{
    const half_vector *halves = (const void *)bytes;
    half_vector wanted = (half_vector){0} + byte;
    return half_vector_equal(halves[0], wanted) | half_vector_equal(halves[1], wanted) << 16;
}

/* Finds `byte` where `next` does not follow it, for which it reads one byte more. */
static inline uint32_t vector_find_unless(const char *bytes, char byte, char next)
{
    return vector_find(bytes, byte) & ~vector_find(bytes + 1, next);
}
