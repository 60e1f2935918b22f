/* A borrowed run of bytes. It need not end in NUL and may hold any byte. */
#pragma once

#include <string.h>

#include "lib/base/compiler.h"

struct slice {
    const char *data;
    size_t size;
};

#define SLICE(literal) ((struct slice){"" literal, sizeof(literal) - 1})

/* The two arguments for a "%.*s" conversion. */
#define SLICE_ARGS(slice) (int)(slice).size, (slice).data

static inline struct slice slice_of(const char *string)
{
    return (struct slice){string, strlen(string)};
}

static inline struct slice slice_between(const char *start, const char *end)
{
    return (struct slice){start, (size_t)(end - start)};
}

static inline const char *slice_end(struct slice slice)
{
    return slice.data + slice.size;
}

/* The first `count` bytes, or all of them if there are fewer. */
static inline struct slice slice_take(struct slice slice, size_t count)
{
    return (struct slice){slice.data, MIN(count, slice.size)};
}

/* What follows the first `count` bytes. */
static inline struct slice slice_skip(struct slice slice, size_t count)
{
    count = MIN(count, slice.size);
    return (struct slice){slice.data + count, slice.size - count};
}

static inline bool slice_equal(struct slice a, struct slice b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool slice_is_one_of(struct slice slice, const char *const *strings, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (slice_equal(slice, slice_of(strings[i])))
            return true;
    return false;
}

/* Bytewise order; a prefix comes first. */
static inline int slice_compare(struct slice a, struct slice b)
{
    size_t shared = MIN(a.size, b.size);
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : COMPARE(a.size, b.size);
}

static inline bool slice_starts_with(struct slice slice, struct slice prefix)
{
    return slice_equal(slice_take(slice, prefix.size), prefix);
}

static inline bool slice_ends_with(struct slice slice, struct slice suffix)
{
    return slice.size >= suffix.size &&
           slice_equal(slice_skip(slice, slice.size - suffix.size), suffix);
}

/* Removes `prefix` and returns true, if `*slice` starts with it. */
static inline bool slice_strip_prefix(struct slice *slice, struct slice prefix)
{
    if (!slice_starts_with(*slice, prefix))
        return false;
    *slice = slice_skip(*slice, prefix.size);
    return true;
}

/* Removes `suffix` and returns true, if `*slice` ends with it. */
static inline bool slice_strip_suffix(struct slice *slice, struct slice suffix)
{
    if (!slice_ends_with(*slice, suffix))
        return false;
    slice->size -= suffix.size;
    return true;
}

/* The first place where `needle` occurs, or nullptr. */
static inline const char *slice_find(struct slice slice, struct slice needle)
{
    return slice.size ? memmem(slice.data, slice.size, needle.data, needle.size) : nullptr;
}

/* The last place where `byte` occurs, or nullptr. */
static inline const char *slice_find_last(struct slice slice, char byte)
{
    for (size_t i = slice.size; i > 0; i--)
        if (slice.data[i - 1] == byte)
            return slice.data + i - 1;
    return nullptr;
}

/* Returns what precedes the first `separator` (everything if there is none), and moves `*rest`
 * past the separator. */
static inline struct slice slice_split(struct slice *rest, char separator)
{
    const char *found = rest->size ? memchr(rest->data, separator, rest->size) : nullptr;
    struct slice field = found ? slice_between(rest->data, found) : *rest;
    *rest = slice_skip(*rest, field.size + 1);
    return field;
}

static inline bool byte_is_blank(char byte)
{
    return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
}

static inline struct slice slice_trim_start(struct slice slice)
{
    while (slice.size && byte_is_blank(slice.data[0]))
        slice = (struct slice){slice.data + 1, slice.size - 1};
    return slice;
}

static inline struct slice slice_trim_end(struct slice slice)
{
    while (slice.size && byte_is_blank(slice.data[slice.size - 1]))
        slice.size--;
    return slice;
}

static inline struct slice slice_trim(struct slice slice)
{
    return slice_trim_start(slice_trim_end(slice));
}

/* Returns the first run of bytes that are not blank, and moves `*rest` to its end. */
static inline struct slice slice_take_word(struct slice *rest)
{
    struct slice text = slice_trim_start(*rest);
    size_t size = 0;
    while (size < text.size && !byte_is_blank(text.data[size]))
        size++;
    *rest = slice_skip(text, size);
    return slice_take(text, size);
}

/* Returns the last run of bytes that are not blank, and ends `*rest` where that starts. */
static inline struct slice slice_take_last_word(struct slice *rest)
{
    *rest = slice_trim_end(*rest);
    const char *end = slice_end(*rest);
    while (rest->size && !byte_is_blank(rest->data[rest->size - 1]))
        rest->size--;
    return slice_between(slice_end(*rest), end);
}

/* The last component of a path. */
static inline struct slice slice_base_name(struct slice path)
{
    const char *slash = slice_find_last(path, '/');
    return slash ? slice_between(slash + 1, slice_end(path)) : path;
}
