/* The vector searches against plain loops, on text with no room around it. */
#include <criterion/criterion.h>

#include "lib/base/scan.h"
#include "tests/support/profiles.h"

static void check_shared_ends(struct slice text, uint64_t *state)
{
    char *other = memory_new(text.size, 1);
    memcpy(other, text.data, text.size);
    size_t changed = random_below(state, (uint32_t)text.size);
    other[changed] = '!';
    cr_assert_eq(scan_common_prefix(text, (struct slice){other, text.size}), changed);
    cr_assert_eq(scan_common_suffix(text, (struct slice){other, text.size}),
                 text.size - changed - 1);
    cr_assert_eq(scan_common_prefix(text, slice_take(text, changed)), changed);
    cr_assert_eq(scan_common_suffix(text, slice_skip(text, changed)), text.size - changed);
    free(other);
}

static void check_lines(struct slice text, size_t most)
{
    size_t marked = 0;
    for (struct slice rest = text; rest.size && rest.data[0] == '\t';)
        if (slice_end(slice_split(&rest, '\n')) < slice_end(text))
            marked = text.size - rest.size;
    cr_assert_eq(scan_marked_lines(text, '\t'), marked);

    const char *starts[16];
    size_t found = scan_last_lines(text, starts, most), count = 0;
    for (size_t i = text.size; i-- > 0 && count < most;)
        if (i == 0 || text.data[i - 1] == '\n')
            cr_assert(count < found && starts[count++] == text.data + i);
    cr_assert_eq(found, count);
    cr_assert_eq(scan_last_line(text).data, starts[0]);
}

Test(scan, agrees_with_plain_loops)
{
    uint64_t state = 1;
    for (int round = 0; round < 3000; round++) {
        size_t size = 1 + random_below(&state, 400);
        uint32_t line_length = 2 + random_below(&state, 100);
        char *bytes = memory_new(size, 1);
        for (size_t i = 0; i < size; i++) {
            bool is_marked = (i == 0 || bytes[i - 1] == '\n') && random_below(&state, 8);
            bytes[i] = is_marked ? '\t' : random_below(&state, line_length) ? 'a' : '\n';
        }
        check_shared_ends((struct slice){bytes, size}, &state);
        check_lines((struct slice){bytes, size}, 1 + random_below(&state, 16));
        free(bytes);
    }
}
