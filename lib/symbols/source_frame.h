/* One level of the source's call stack at an address. */
#pragma once

#include "lib/base/memory.h"
#include "lib/base/slice.h"

struct source_frame {
    struct slice name; /* as the linker knows it, so perhaps mangled; empty if unknown */
    struct slice file; /* empty unless lines were asked for and are known */
    uint32_t line;
};

/* Outermost first: the function that holds the address, then each call that was inlined there. */
typedef ARRAY(struct source_frame) source_frames;

/* For readers that come upon the innermost frame first. */
static inline void source_frames_reverse(source_frames *frames)
{
    for (size_t low = 0, high = frames->count; low + 1 < high; low++, high--) {
        struct source_frame swapped = frames->items[low];
        frames->items[low] = frames->items[high - 1];
        frames->items[high - 1] = swapped;
    }
}
