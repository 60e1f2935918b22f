/* Heap allocation and growable arrays.
 *
 * These calls never return nullptr. When memory runs out they call the handler that the command
 * installed, which reports it and ends the program; no stage could carry on usefully, and output
 * files are replaced only when whole. Check a size that comes from input against a limit before
 * asking for it. Release everything with free(). */
#pragma once

#include <stdarg.h>
#include <stdlib.h>

#include "lib/base/compiler.h"

/* It may run on any thread, and must allocate nothing. */
typedef void exhaustion_handler(void);

/* `handler` must not return. Without one, the program aborts. */
void memory_on_exhaustion(exhaustion_handler *handler);

/* Has `handler` run before that one, to undo what the caller does next. */
void memory_before_exhaustion(exhaustion_handler *handler);

/* For when another library's allocation fails. */
[[noreturn]] void memory_exhausted(void);

/* For when libc cannot load a locale or a converter. It then says that there is no such thing, even
 * if it only lacked the room. This returns only if there is room. */
void memory_rule_out_exhaustion(void);

NEVER_NULL void *memory_new(size_t count, size_t size);
NEVER_NULL void *memory_zeroed(size_t count, size_t size);
NEVER_NULL void *memory_resize(void *block, size_t count, size_t size);
NEVER_NULL char *memory_copy_string(const char *text);
NEVER_NULL PRINTF_LIKE(1) char *memory_format(const char *format, ...);
NEVER_NULL char *memory_vformat(const char *format, va_list arguments);

/* Returns `block` with room for at least `needed` items, and updates `*capacity`. */
NEVER_NULL void *memory_grow(void *block, size_t *capacity, size_t needed, size_t size);

/* A growable array. All zeroes is an empty one. Growing moves the items. The macros below take
 * the array's address and evaluate it more than once. */
#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        typeof(type) *items;                                                                       \
        size_t count, capacity;                                                                    \
    }

#define ARRAY_RESERVE(array, needed)                                                               \
    (UNLIKELY((needed) > (array)->capacity)                                                        \
         ? (void)((array)->items = memory_grow((array)->items, &(array)->capacity, (needed),       \
                                               sizeof *(array)->items))                            \
         : (void)0)

/* Appends a value, which must not be read from the array itself. */
#define ARRAY_PUSH(array, ...)                                                                     \
    (ARRAY_RESERVE(array, (array)->count + 1), (array)->items[(array)->count] = (__VA_ARGS__),     \
     (void)(array)->count++)

/* Appends zeroed items until there are at least `needed`. */
#define ARRAY_EXTEND(array, needed)                                                                \
    do {                                                                                           \
        size_t needed_ = (needed);                                                                 \
        if (needed_ > (array)->count) {                                                            \
            ARRAY_RESERVE(array, needed_);                                                         \
            memset((array)->items + (array)->count, 0,                                             \
                   (needed_ - (array)->count) * sizeof *(array)->items);                           \
            (array)->count = needed_;                                                              \
        }                                                                                          \
    } while (0)

#define ARRAY_SORT(array, compare)                                                                 \
    ((array)->count > 1 ? qsort((array)->items, (array)->count, sizeof *(array)->items, compare)   \
                        : (void)0)

#define ARRAY_FREE(array)                                                                          \
    (free((array)->items), (array)->items = nullptr, (void)((array)->count = (array)->capacity = 0))
