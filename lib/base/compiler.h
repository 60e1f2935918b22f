/* Short names for compiler extensions and the smallest common macros. */
#pragma once

#include <stdckdint.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/param.h> /* MIN and MAX */

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define NEVER_NULL __attribute__((returns_nonnull))
#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

#define CACHE_LINE 64

/* -1, 0 or 1, for sort functions. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
