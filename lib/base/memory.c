/* Heap allocation that never returns NULL. */
#include "lib/base/memory.h"

#include <stdio.h>
#include <string.h>

static void (*exhaustion_handler)(void);

void memory_on_exhaustion(void (*handler)(void))
{
    exhaustion_handler = handler;
}

void memory_exhausted(void)
{
    if (exhaustion_handler)
        exhaustion_handler();
    abort();
}

static void *checked(void *block)
{
    if (!block)
        memory_exhausted();
    return block;
}

void *memory_new(size_t count, size_t size)
{
    return memory_resize(NULL, count, size);
}

void *memory_zeroed(size_t count, size_t size)
{
    return checked(calloc(MAX(count, 1), size));
}

void *memory_resize(void *block, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        memory_exhausted();
    return checked(realloc(block, MAX(bytes, 1)));
}

char *memory_copy_string(const char *text)
{
    return checked(strdup(text));
}

char *memory_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = memory_vformat(format, arguments);
    va_end(arguments);
    return text;
}

char *memory_vformat(const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        memory_exhausted();
    return text;
}

void *memory_grow(void *block, size_t *capacity, size_t needed, size_t size)
{
    *capacity = MAX(MAX(needed, 16), *capacity * 2);
    return memory_resize(block, *capacity, size);
}
