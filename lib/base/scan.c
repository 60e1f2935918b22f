/* Searches that take 32 bytes at a step. */
#include "lib/base/scan.h"

#ifdef __x86_64__
#include "lib/base/vector_x86.h"
#else
#include "lib/base/vector_generic.h"
#endif

/* Each search has a vector loop, which stops at its answer or short of the end, and a byte loop
 * that finishes the job. */

VECTOR_CODE static size_t prefix_by_vectors(const char *a, const char *b, size_t most)
{
    size_t size = 0;
    for (; size + VECTOR_SIZE <= most; size += VECTOR_SIZE) {
        uint32_t different = ~vector_equal(a + size, b + size);
        if (different)
            return size + (size_t)__builtin_ctz(different);
    }
    return size;
}

size_t scan_common_prefix(struct slice a, struct slice b)
{
    size_t most = MIN(a.size, b.size);
    size_t size = vector_available() ? prefix_by_vectors(a.data, b.data, most) : 0;
    while (size < most && a.data[size] == b.data[size])
        size++;
    return size;
}

VECTOR_CODE static size_t suffix_by_vectors(const char *a_end, const char *b_end, size_t most)
{
    size_t size = 0;
    for (; size + VECTOR_SIZE <= most; size += VECTOR_SIZE) {
        uint32_t different = ~vector_equal(a_end - size - VECTOR_SIZE, b_end - size - VECTOR_SIZE);
        if (different)
            return size + (size_t)__builtin_clz(different);
    }
    return size;
}

size_t scan_common_suffix(struct slice a, struct slice b)
{
    size_t most = MIN(a.size, b.size);
    size_t size = vector_available() ? suffix_by_vectors(slice_end(a), slice_end(b), most) : 0;
    while (size < most && a.data[a.size - size - 1] == b.data[b.size - size - 1])
        size++;
    return size;
}

VECTOR_CODE static size_t marked_by_vectors(struct slice text, char mark)
{
    size_t at = 0;
    for (; at + VECTOR_SIZE < text.size; at += VECTOR_SIZE) {
        uint32_t ends = vector_find(text.data + at, '\n') & ~vector_find(text.data + at + 1, mark);
        if (ends)
            return at + (size_t)__builtin_ctz(ends);
    }
    return at;
}

size_t scan_marked_lines(struct slice text, char mark)
{
    if (text.size == 0 || text.data[0] != mark)
        return 0;
    for (size_t at = vector_available() ? marked_by_vectors(text, mark) : 0; at < text.size; at++)
        if (text.data[at] == '\n' && (at + 1 == text.size || text.data[at + 1] != mark))
            return at + 1;
    return text.size - scan_last_line(text).size;
}

VECTOR_CODE static size_t line_start_by_vectors(const char *text, size_t start)
{
    for (; start >= VECTOR_SIZE; start -= VECTOR_SIZE) {
        uint32_t ends = vector_find(text + start - VECTOR_SIZE, '\n');
        if (ends)
            return start - (size_t)__builtin_clz(ends);
    }
    return start;
}

struct slice scan_last_line(struct slice text)
{
    size_t start = text.size ? text.size - 1 : 0;
    if (vector_available())
        start = line_start_by_vectors(text.data, start);
    while (start > 0 && text.data[start - 1] != '\n')
        start--;
    return slice_skip(text, start);
}
