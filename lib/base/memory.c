/* Heap allocation that never returns nullptr. */
#include "lib/base/memory.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/system.h"

enum {
    /* From this size on, a block is worth whole huge pages. */
    LARGE_BLOCK = HUGE_PAGE / 2,
    /* From this size on, realloc() moves pages rather than bytes, and needs no second copy. */
    VAST_BLOCK = 32 * HUGE_PAGE,
};

static exhaustion_handler *_Atomic last_words, *_Atomic preparation;
static atomic_bool is_exhausted;

void memory_on_exhaustion(exhaustion_handler *handler)
{
    last_words = handler;
}

void memory_before_exhaustion(exhaustion_handler *handler)
{
    preparation = handler;
    while (is_exhausted) /* another thread is ending the program, and may have missed it */
        pause();
}

void memory_exhausted(void)
{
    is_exhausted = true;
    exhaustion_handler *first = preparation, *last = last_words;
    if (first)
        first();
    if (last)
        last();
    abort();
}

static void *checked(void *block)
{
    if (!block)
        memory_exhausted();
    return block;
}

void memory_rule_out_exhaustion(void)
{
    void *volatile room = checked(malloc(LARGE_BLOCK));
    free(room);
}

static size_t size_of(size_t count, size_t size)
{
    size_t bytes;
    if (ckd_mul(&bytes, count, size) || bytes > SIZE_MAX - HUGE_PAGE)
        memory_exhausted();
    return MAX(bytes, 1);
}

static size_t in_huge_pages(size_t bytes)
{
    return (bytes + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
}

void *memory_new(size_t count, size_t size)
{
    size_t bytes = size_of(count, size);
    if (bytes < LARGE_BLOCK)
        return checked(malloc(bytes));
    void *block = checked(aligned_alloc(HUGE_PAGE, in_huge_pages(bytes)));
    system_prefer_huge_pages(block, in_huge_pages(bytes));
    return block;
}

void *memory_zeroed(size_t count, size_t size)
{
    return checked(calloc(MAX(count, 1), size));
}

void *memory_resize(void *block, size_t count, size_t size)
{
    return checked(realloc(block, size_of(count, size)));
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
    size_t old_bytes = *capacity * size;
    *capacity = MAX(MAX(needed, 16), *capacity * 2);
    size_t bytes = size_of(*capacity, size);
    if (bytes < LARGE_BLOCK || old_bytes >= VAST_BLOCK)
        return memory_resize(block, *capacity, size);

    /* Unused room costs no memory, while each doubling would clear and copy everything. */
    size_t ample = bytes <= VAST_BLOCK / 4 ? VAST_BLOCK / 4 : VAST_BLOCK;
    *capacity = in_huge_pages(MAX(bytes, ample)) / size;
    void *larger = memory_new(*capacity, size);
    if (block)
        memcpy(larger, block, old_bytes);
    free(block);
    return larger;
}
