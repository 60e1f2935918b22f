/* What colours mean, and that labels can be read on them. */
#include "render/palette.h"

#include <criterion/criterion.h>
#include <math.h>

static enum family family_of(enum palette palette, const char *name, const char *path,
                             enum frame_kind kind)
{
    struct profile profile;
    profile_init(&profile, (struct profile_detail){0});
    struct frame frame = {.name = profile_add_string(&profile, slice_of(name)), .kind = kind};
    frame.module = profile_add_module(&profile, slice_of(path), SLICE(""));
    enum family family = palette_family(palette, &profile, profile_add_frame(&profile, frame));
    profile_deinit(&profile);
    return family;
}

Test(palette, a_frame_is_coloured_by_what_it_is)
{
    static const struct {
        enum palette palette;
        enum frame_kind kind;
        const char *name, *path;
        enum family family;
    } cases[] = {
        {PALETTE_KIND, FRAME_NATIVE, "main", "/opt/a.sources/kiln", FAMILY_OWN},
        {PALETTE_KIND, FRAME_NATIVE, "main", "", FAMILY_CODE},
        {PALETTE_KIND, FRAME_NATIVE, "read", "/lib/libc.so.6", FAMILY_LIBRARY},
        {PALETTE_KIND, FRAME_NATIVE, "<alloc::Vec<u8>>::push", "/opt/kiln", FAMILY_LIBRARY},
        {PALETTE_KIND, FRAME_NATIVE, "[libc.so.6]", "", FAMILY_UNKNOWN},
        {PALETTE_KIND, FRAME_NATIVE, "[truncated]", "", FAMILY_TRUNCATED},
        {PALETTE_KIND, FRAME_INLINED, "clamp", "/opt/kiln", FAMILY_INLINED},
        {PALETTE_KIND, FRAME_INLINED, "std::min", "/opt/kiln", FAMILY_INLINED_LIBRARY},
        {PALETTE_KIND, FRAME_KERNEL, "vfs_read", "", FAMILY_KERNEL},
        {PALETTE_KIND, FRAME_JIT, "void app.Kiln.bake", "", FAMILY_JIT},
        {PALETTE_KIND, FRAME_JIT, "int java.lang.Long.hashCode", "", FAMILY_JIT_LIBRARY},
        {PALETTE_JAVA, FRAME_NATIVE, "java/lang/Thread.run", "", FAMILY_LANGUAGE},
        {PALETTE_JAVA, FRAME_NATIVE, "JavaCalls::call", "", FAMILY_CXX},
        {PALETTE_JS, FRAME_JIT, "Builtin:push", "", FAMILY_BUILT_IN},
        {PALETTE_CHAIN, FRAME_WAKER, "wake", "", FAMILY_WAKER},
        {PALETTE_HOT, FRAME_KERNEL, "vfs_read", "", FAMILY_HOT},
        {PALETTE_HOT, FRAME_NATIVE, "--", "", FAMILY_ROOT},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_expect_eq(family_of(cases[i].palette, cases[i].name, cases[i].path, cases[i].kind),
                     cases[i].family, "%s", cases[i].name);
}

/* As the Web Content Accessibility Guidelines define it. */
static double luminance(colour value)
{
    static const double shares[] = {0.0722, 0.7152, 0.2126};
    double sum = 0;
    for (int i = 0; i < 3; i++) {
        double level = (value >> 8 * i & 255) / 255.0;
        sum += shares[i] * (level <= 0.04045 ? level / 12.92 : pow((level + 0.055) / 1.055, 2.4));
    }
    return sum;
}

static void expect_readable(colour fill)
{
    cr_assert_geq((luminance(fill) + 0.05) / (luminance(LABEL_COLOUR) + 0.05), 4.5, "#%06x", fill);
}

Test(palette, labels_are_readable_on_every_colour)
{
    for (int i = 0; i <= 1000; i++) {
        for (enum family family = 0; family < FAMILY_COUNT; family++)
            expect_readable(family_colour(family, KEY_OF(i)));
        expect_readable(colour_of_change(i / 500.0 - 1));
        expect_readable(colour_of_heat(i / 1000.0));
    }
}
