/* Searches that take 32 or 64 bytes at a step. */
#include "lib/base/scan.h"

#ifdef __x86_64__
#include "lib/base/vector_x86.h"
#else
#include "lib/base/vector_generic.h"
#endif

enum {
    STEP = 2 * VECTOR_SIZE
};

static inline uint64_t join_masks(uint32_t low, uint32_t high)
{
    return low | (uint64_t)high << VECTOR_SIZE;
}

VECTOR_CODE static inline uint64_t find_in_step(const char *bytes, char byte)
{
    return join_masks(vector_find(bytes, byte), vector_find(bytes + VECTOR_SIZE, byte));
}

/* A vector loop stops at its answer or short of the end, and a byte loop finishes the job. */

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
    for (; size + STEP <= most; size += STEP) {
        uint32_t low = vector_equal(a_end - size - STEP, b_end - size - STEP);
        uint32_t high = vector_equal(a_end - size - VECTOR_SIZE, b_end - size - VECTOR_SIZE);
        if (~(low & high))
            return size + (size_t)__builtin_clzll(~join_masks(low, high));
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
    for (; at + STEP < text.size; at += STEP) {
        uint32_t low = vector_find_unless(text.data + at, '\n', mark);
        uint32_t high = vector_find_unless(text.data + at + VECTOR_SIZE, '\n', mark);
        if (low | high)
            return at + (size_t)__builtin_ctzll(join_masks(low, high));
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

VECTOR_CODE static size_t last_by_vectors(struct slice text, char byte)
{
    size_t size = text.size;
    for (; size > VECTOR_SIZE; size -= VECTOR_SIZE) {
        uint32_t found = vector_find(text.data + size - VECTOR_SIZE, byte);
        if (found)
            return size - (size_t)__builtin_clz(found);
    }
    uint32_t found = vector_find(text.data, byte); /* overlaps bytes that are known not to match */
    return found ? VECTOR_SIZE - (size_t)__builtin_clz(found) : 0;
}

size_t scan_through_last(struct slice text, char byte)
{
    if (text.size >= VECTOR_SIZE && vector_available())
        return last_by_vectors(text, byte);
    const char *found = slice_find_last(text, byte);
    return found ? (size_t)(found + 1 - text.data) : 0;
}

/* Lines differ in length, so a branch on whether a vector holds a line end would often be
 * mispredicted. Instead a start is always stored, and counted only if it is one. */
VECTOR_CODE static size_t lines_by_vectors(struct slice *text, const char **starts, size_t most)
{
    size_t count = 0, size = text->size;
    if (size < STEP)
        return 0;
    while (size && count < most) {
        const char *end = text->data + size;
        size_t fresh = MIN(size, STEP); /* the last step overlaps the one before */
        uint64_t found = find_in_step(end - fresh, '\n') << (STEP - fresh);
        do {
            int after = __builtin_clzll(found | 1);
            starts[count] = end - after;
            count += found != 0;
            found &= UINT64_MAX >> 1 >> after;
        } while (UNLIKELY(found) && count < most);
        size -= fresh;
    }
    text->size = size;
    return count;
}

size_t scan_last_lines(struct slice text, const char **starts, size_t most)
{
    if (text.size == 0)
        return 0;
    text.size--; /* a line end here starts nothing */
    size_t count = vector_available() ? lines_by_vectors(&text, starts, most) : 0;
    for (; text.size && count < most; text.size--) {
        starts[count] = slice_end(text);
        count += text.data[text.size - 1] == '\n';
    }
    if (count < most)
        starts[count++] = text.data;
    return count;
}
