/* Sorting frames into families, and the families' colours. */
#include "render/palette.h"

#include <math.h>

#include "lib/base/hash.h"

const char *const palette_names[PALETTE_COUNT + 1] = {
    [PALETTE_KIND] = "kind",     [PALETTE_JAVA] = "java",     [PALETTE_JS] = "js",
    [PALETTE_PERL] = "perl",     [PALETTE_PYTHON] = "python", [PALETTE_RUST] = "rust",
    [PALETTE_CHAIN] = "chain",   [PALETTE_HOT] = "hot",       [PALETTE_MEM] = "mem",
    [PALETTE_IO] = "io",         [PALETTE_WAKEUP] = "wakeup", [PALETTE_RED] = "red",
    [PALETTE_GREEN] = "green",   [PALETTE_BLUE] = "blue",     [PALETTE_AQUA] = "aqua",
    [PALETTE_YELLOW] = "yellow", [PALETTE_PURPLE] = "purple", [PALETTE_ORANGE] = "orange",
};

/* Hues are in degrees and the rest in percent. Names stray from the middle by up to a spread. */
static const struct {
    const char *meaning;
    int hue, hue_spread, saturation, lightness, lightness_spread;
} families[FAMILY_COUNT] = {
    [FAMILY_OWN] = {"own code", 20, 10, 92, 68, 4},
    [FAMILY_CODE] = {"code", 22, 13, 92, 68, 4},
    [FAMILY_INLINED] = {"inlined", 20, 7, 94, 80, 3},
    [FAMILY_LIBRARY] = {"libraries", 45, 4, 86, 66, 5},
    [FAMILY_INLINED_LIBRARY] = {"inlined libraries", 44, 4, 84, 81, 3},
    [FAMILY_JIT] = {"JIT or script", 104, 16, 50, 64, 5},
    [FAMILY_JIT_LIBRARY] = {"JIT libraries", 164, 10, 44, 68, 5},
    [FAMILY_KERNEL] = {"kernel", 212, 10, 76, 74, 4},
    [FAMILY_OFF_CPU] = {"off CPU", 262, 8, 66, 79, 3},
    [FAMILY_WAKER] = {"waker", 178, 8, 52, 64, 5},
    [FAMILY_LANGUAGE] = {"the language's code", 122, 14, 52, 64, 6},
    [FAMILY_BUILT_IN] = {"built in", 180, 8, 54, 62, 6},
    [FAMILY_LANGUAGE_INLINED] = {"inlined", 180, 8, 54, 62, 6},
    [FAMILY_CXX] = {"C++", 54, 4, 74, 62, 6},
    [FAMILY_STANDARD] = {"standard library", 54, 4, 74, 62, 6},
    [FAMILY_SYSTEM] = {"system", 2, 5, 84, 71, 4},
    [FAMILY_SYSTEM_KERNEL] = {"kernel", 30, 5, 92, 61, 5},
    [FAMILY_HOT] = {nullptr, 28, 24, 94, 63, 3},
    [FAMILY_MEM] = {nullptr, 148, 30, 60, 60, 6},
    [FAMILY_IO] = {nullptr, 236, 10, 66, 77, 4},
    [FAMILY_RED] = {nullptr, 2, 5, 84, 71, 4},
    [FAMILY_GREEN] = {nullptr, 122, 14, 52, 64, 6},
    [FAMILY_BLUE] = {nullptr, 220, 10, 84, 74, 5},
    [FAMILY_AQUA] = {nullptr, 180, 8, 54, 62, 6},
    [FAMILY_YELLOW] = {nullptr, 54, 4, 74, 62, 6},
    [FAMILY_PURPLE] = {nullptr, 292, 12, 64, 74, 4},
    [FAMILY_ORANGE] = {nullptr, 30, 5, 92, 61, 5},
    [FAMILY_UNKNOWN] = {"unknown", 220, 0, 6, 72, 3},
    [FAMILY_TRUNCATED] = {"truncated", 335, 0, 44, 74, 0},
    [FAMILY_ROOT] = {nullptr, 32, 0, 16, 83, 0},
};

static bool contains(struct slice text, const char *part)
{
    return slice_find(text, slice_of(part));
}

/* These are compiled into programs, so their module does not tell them from the program's own. */
static bool is_in_standard_namespace(struct slice name)
{
    while (slice_strip_prefix(&name, SLICE("<")) || slice_strip_prefix(&name, SLICE("&")) ||
           slice_strip_prefix(&name, SLICE("mut ")))
        continue;
    return slice_starts_with(name, SLICE("std::")) || slice_starts_with(name, SLICE("core::")) ||
           slice_starts_with(name, SLICE("alloc::")) ||
           slice_starts_with(name, SLICE("__gnu_cxx::"));
}

static bool is_in_standard_package(struct slice name)
{
    static const char *const starts[] = {"java.", "java/", "jdk.", "jdk/", "sun.", "sun/"};
    struct slice method = name;
    slice_split(&method, ' '); /* past a return type */
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (slice_starts_with(method.size ? method : name, slice_of(starts[i])))
            return true;
    return contains(name, " node:") || contains(name, "site-packages/") ||
           contains(name, "node_modules/") || contains(name, "/lib/python3");
}

static bool is_library(struct slice path)
{
    struct slice file = slice_base_name(path);
    return slice_ends_with(file, SLICE(".so")) || contains(file, ".so.") ||
           slice_ends_with(file, SLICE(".dylib")) || slice_equal(file, SLICE("[vdso]"));
}

static enum family family_by_kind(const struct frame *frame, struct slice name, struct slice path)
{
    bool in_library = is_library(path) || is_in_standard_namespace(name);
    switch (frame->kind) {
    case FRAME_KERNEL:
        return FAMILY_KERNEL;
    case FRAME_WAKER:
        return FAMILY_WAKER;
    case FRAME_INLINED:
        return in_library ? FAMILY_INLINED_LIBRARY : FAMILY_INLINED;
    default:
        break;
    }
    /* Folded text has no flags, and shows code without a name as "[libz.so.1]". */
    if ((frame->flags & FRAME_UNNAMED) ||
        (slice_starts_with(name, SLICE("[")) && slice_ends_with(name, SLICE("]"))))
        return FAMILY_UNKNOWN;
    if (frame->kind == FRAME_JIT)
        return is_in_standard_package(name) ? FAMILY_JIT_LIBRARY : FAMILY_JIT;
    if (in_library)
        return FAMILY_LIBRARY;
    return path.size ? FAMILY_OWN : FAMILY_CODE;
}

static bool is_in_language(enum palette palette, const struct frame *frame, struct slice name)
{
    switch (palette) {
    case PALETTE_JAVA:
        return frame->kind == FRAME_JIT || contains(name, ":::") ||
               (contains(name, "/") && !contains(name, "operator/"));
    case PALETTE_JS:
        return contains(name, ".js") || (frame->kind == FRAME_JIT && contains(name, "/"));
    case PALETTE_PERL:
        return contains(name, "Perl") || contains(name, ".pl");
    case PALETTE_PYTHON:
        return frame->kind == FRAME_JIT || contains(name, ".py");
    default:
        return contains(name, "::");
    }
}

static enum family family_by_language(enum palette palette, const struct frame *frame,
                                      struct slice name)
{
    if (frame->kind == FRAME_KERNEL)
        return FAMILY_SYSTEM_KERNEL;
    if (palette == PALETTE_JAVA && frame->kind == FRAME_INLINED)
        return FAMILY_LANGUAGE_INLINED;
    if ((palette == PALETTE_RUST && is_in_standard_namespace(name)) ||
        (palette == PALETTE_PYTHON && !contains(name, "site-packages") &&
         (contains(name, "/python3") || contains(name, "<frozen "))))
        return FAMILY_STANDARD;
    if (is_in_language(palette, frame, name))
        return FAMILY_LANGUAGE;
    if (contains(name, "::"))
        return FAMILY_CXX;
    if (palette == PALETTE_JS && (frame->kind == FRAME_JIT || contains(name, ":")))
        return FAMILY_BUILT_IN;
    return FAMILY_SYSTEM;
}

enum family palette_family(enum palette palette, const struct profile *profile, frame_id id)
{
    static const enum family only_family[PALETTE_COUNT] = {
        [PALETTE_HOT] = FAMILY_HOT,       [PALETTE_MEM] = FAMILY_MEM,
        [PALETTE_IO] = FAMILY_IO,         [PALETTE_WAKEUP] = FAMILY_AQUA,
        [PALETTE_RED] = FAMILY_RED,       [PALETTE_GREEN] = FAMILY_GREEN,
        [PALETTE_BLUE] = FAMILY_BLUE,     [PALETTE_AQUA] = FAMILY_AQUA,
        [PALETTE_YELLOW] = FAMILY_YELLOW, [PALETTE_PURPLE] = FAMILY_PURPLE,
        [PALETTE_ORANGE] = FAMILY_ORANGE,
    };
    const struct frame *frame = profile_frame(profile, id);
    struct slice name = profile_string(profile, frame->name);
    if (id == 0 || frame->kind == FRAME_THREAD || slice_equal(name, SLICE("-")) ||
        slice_equal(name, SLICE("--")))
        return FAMILY_ROOT;
    if (frame->kind == FRAME_TRUNCATED || slice_equal(name, SLICE("[truncated]")))
        return FAMILY_TRUNCATED;
    if (frame->kind == FRAME_OFF_CPU || slice_equal(name, SLICE("[off-cpu]")))
        return FAMILY_OFF_CPU;

    if (palette == PALETTE_KIND)
        return family_by_kind(
            frame, name, profile_string(profile, profile_module(profile, frame->module)->path));
    if (palette == PALETTE_CHAIN)
        return frame->kind == FRAME_WAKER ? FAMILY_WAKER : FAMILY_BLUE;
    return palette < PALETTE_HOT ? family_by_language(palette, frame, name) : only_family[palette];
}

static colour from_hsl(double hue, double saturation, double lightness)
{
    static const int twelfths[] = {12, 8, 4}; /* red, green and blue around the colour wheel */
    double reach = saturation / 100 * MIN(lightness, 100 - lightness);
    colour result = 0;
    for (size_t i = 0; i < COUNT_OF(twelfths); i++) {
        double place = twelfths[i] + hue / 30;
        place -= place >= 12 ? 12 : 0;
        double slope = MAX(-1, MIN(MIN(place - 3, 9 - place), 1));
        result = result << 8 | (colour)lround((lightness - reach * slope) * 2.55);
    }
    return result;
}

/* Both offsets are from -1 to 1. */
static colour within_family(enum family family, double hue_offset, double lightness_offset)
{
    return from_hsl(families[family].hue + families[family].hue_spread * hue_offset,
                    families[family].saturation,
                    families[family].lightness +
                        families[family].lightness_spread * lightness_offset);
}

const char *family_meaning(enum family family)
{
    return families[family].meaning;
}

colour family_swatch(enum family family)
{
    return within_family(family, 0, 0);
}

colour family_colour(enum family family, struct slice name)
{
    uint32_t hash = hash_bytes(name);
    return within_family(family, (hash & 15) / 7.5 - 1, (hash >> 4 & 7) / 3.5 - 1);
}

colour colour_of_change(double change)
{
    /* The root lets the small changes that are common stand out from no change. */
    double strength = sqrt(fabs(change));
    return from_hsl(change < 0 ? 212 : 6, 90 * sqrt(strength), 88 - 21 * strength);
}

colour colour_of_heat(double heat)
{
    return from_hsl(52 - 46 * heat, 92, 82 - 17 * heat);
}
