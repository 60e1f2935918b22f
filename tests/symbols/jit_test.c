/* Names for generated code. The formats are those of perf's jit-interface.txt and jitdump.h. */
#include "lib/base/clock.h"
#include "lib/symbols/jit.h"
#include "tests/symbols/scratch.h"

#define MAP "tmp/perf-4194305.map" /* no process can have this id */
#define DUMP "/jit-4194305.dump"

static struct jit_code *code;

static void follow(bool live, uint64_t not_before)
{
    mkdir("tmp", 0700);
    code = jit_code_new(&(struct symbol_options){.symfs = ".", .live = live}, 4194305, not_before);
}

static void finish(void)
{
    jit_code_free(code);
    scratch_leave();
}

TestSuite(jit_code, .init = scratch_enter, .fini = finish);

static void expect_name(uint64_t address, uint64_t time, const char *expected)
{
    const struct jit_function *function = jit_code_find(code, address, time);
    cr_expect_str_eq(function ? function->name.data : "?", expected);
}

static void append(const char *path, struct slice bytes)
{
    scratch_write(path, "a", bytes);
    jit_code_refresh(code);
}

Test(jit_code, reads_each_runtimes_spelling)
{
    follow(false, 0);
    append(MAP, SLICE("\xef\xbb\xbf"
                      "10ff 2 JS:*run /srv/my app.js:3:14\r\n\nnot a line\r"
                      "0x00007f0000001000 0x0000000000020000 int Load.step(int)\n"
                      "3000 0 empty\n4000 10 py::last"));
    expect_name(0x10fe, 0, "?");
    expect_name(0x1100, 0, "JS:*run /srv/my app.js:3:14");
    expect_name(0x1101, 0, "?");
    expect_name(0x7f0000020fff, 0, "int Load.step(int)");
    expect_name(0x3000, 0, "?");
    expect_name(0x4000, 0, "py::last");
}

Test(jit_code, follows_a_map_that_comes_late_and_grows_by_part_lines)
{
    follow(true, 0);
    uint64_t sampled = clock_now();
    cr_assert(!jit_code_refresh(code) && !jit_code_has_names(code));
    append(MAP, SLICE("1000 10 first\n2000 10 sec"));
    expect_name(0x1000, sampled, "first");
    expect_name(0x2000, sampled, "?");
    append(MAP, SLICE("ond\n"));
    expect_name(0x2000, sampled, "second");
    cr_assert(!jit_code_refresh(code) && jit_code_has_names(code));
}

Test(jit_code, tells_apart_the_functions_at_a_reused_address_where_it_can)
{
    follow(true, 0);
    append(MAP, SLICE("1000 2000 old\n"));
    uint64_t before = clock_now();
    jit_code_refresh(code);
    uint64_t between = clock_now();
    append(MAP, SLICE("1800 10 new\n"));
    expect_name(0x1800, before, "old");
    expect_name(0x1800, between, "?");
    expect_name(0x1800, clock_now(), "new");
}

Test(jit_code, names_a_reused_address_without_times_only_once_later_code_has_run)
{
    follow(false, 0);
    append(MAP, SLICE("1000 20 old\n1010 20 new\n2000 10 twice\n2000 10 twice\n"));
    expect_name(0x1000, 5, "old");
    expect_name(0x1010, 5, "?");
    expect_name(0x2000, 7, "twice");
    expect_name(0x1010, 8, "new");
    expect_name(0x1010, 6, "?");
}

Test(jit_code, starts_again_on_a_map_that_was_rewritten)
{
    follow(true, 0);
    append(MAP, SLICE("1000 10 old\n"));
    scratch_write(MAP, "w", SLICE("1000 10 newer\n2000 10 other\n"));
    jit_code_refresh(code);
    expect_name(0x1000, clock_now(), "newer");
}

Test(jit_code, reads_a_map_of_many_pieces)
{
    follow(false, 0);
    struct buffer text = {0};
    for (unsigned i = 0; i < 150000; i++)
        buffer_format(&text, "%x 10 function_%u\n", i * 16, i);
    append(MAP, buffer_slice(&text));
    buffer_deinit(&text);
    unsigned named = 0;
    for (uint64_t i = 0; i < 150000; i++) {
        const struct jit_function *function = jit_code_find(code, i * 16 + 15, 0);
        named += function && strtoul(function->name.data + strlen("function_"), nullptr, 10) == i;
    }
    cr_assert_eq(named, 150000);
}

Test(jit_code, ignores_the_map_of_an_earlier_process)
{
    follow(true, clock_read(CLOCK_REALTIME) / SECOND + 60);
    append(MAP, SLICE("1000 10 stale\n"));
    expect_name(0x1000, 0, "?");
}

Test(jit_code, follows_no_link)
{
    follow(true, 0);
    cr_assert_eq(symlink("../private", MAP), 0);
    append("private", SLICE("1000 10 secret\n"));
    expect_name(0x1000, 0, "?");
}

static void add_record(struct buffer *dump, uint32_t type, uint64_t time, struct slice fields,
                       struct slice tail)
{
    uint64_t prefix[] = {type | (16 + fields.size + tail.size) << 32, time};
    buffer_add(dump, (struct slice){(const char *)prefix, sizeof prefix});
    buffer_add(dump, fields);
    buffer_add(dump, tail);
}

#define WORDS(...)                                                                                 \
    ((struct slice){(const char *)(uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__})})

static struct buffer sample_dump(uint64_t flags)
{
    struct buffer dump = {0};
    buffer_add(&dump, WORDS(0x14a695444, 40, UINT64_C(4194305) << 32, 0, flags));
    add_record(&dump, 0, 100, WORDS(4194305, 0x1000, 0x1000, 4, 1), SLICE("first\0code"));
    add_record(&dump, 2, 150, WORDS(0x1000, 0), SLICE(""));
    add_record(&dump, 1, 200, WORDS(4194305, 0x5000, 0x1000, 0x5000, 4, 1), SLICE(""));
    add_record(&dump, 0, 300, WORDS(4194305, 0x1000, 0x1000, 4, 2), SLICE("second\0code"));
    return dump;
}

Test(jit_code, follows_a_dump_that_grows_a_byte_at_a_time)
{
    follow(true, 0);
    cr_assert(jit_is_dump(SLICE(DUMP)) && !jit_is_dump(SLICE("/jit-1/core.dump")));
    jit_code_add_dump(code, SLICE(DUMP));
    struct buffer dump = sample_dump(0);
    for (size_t i = 0; i < dump.size; i++)
        append("." DUMP, (struct slice){dump.data + i, 1});
    buffer_deinit(&dump);
    expect_name(0x1003, 299, "first");
    expect_name(0x1003, 300, "second");
    expect_name(0x1003, 0, "?");
    expect_name(0x5000, 400, "first");
}

Test(jit_code, does_not_compare_a_dumps_own_clock)
{
    follow(false, 0);
    jit_code_add_dump(code, SLICE(DUMP));
    struct buffer dump = sample_dump(1);
    append("." DUMP, buffer_slice(&dump));
    buffer_deinit(&dump);
    expect_name(0x1000, 150, "?");
    expect_name(0x5000, 150, "first");
}

Test(jit_code, gives_a_fork_only_what_its_parent_is_known_to_have_had)
{
    struct symbol_options options = {.symfs = "."};
    for (int has_own_clock = 0; has_own_clock < 2; has_own_clock++) {
        struct jit_code *parent = jit_code_new(&options, 4194306, 0);
        jit_code_add_dump(parent, SLICE(DUMP));
        follow(false, 0);
        jit_code_inherit(code, parent, 150);
        struct buffer dump = sample_dump(has_own_clock);
        scratch_write("." DUMP, "w", buffer_slice(&dump));
        buffer_deinit(&dump);
        append(MAP, SLICE("1002 2 own\n"));
        expect_name(0x1000, 500, has_own_clock ? "?" : "first");
        expect_name(0x1002, 500, "own");
        expect_name(0x5000, 500, "?");
        jit_code_free(code);
        jit_code_free(parent);
        code = nullptr;
    }
}

Test(jit_code, reads_on_past_what_a_fork_wrote_twice)
{
    struct buffer dump = sample_dump(0);
    for (size_t twice = 1; twice < dump.size - 40; twice++) {
        struct buffer forked = {0};
        buffer_add(&forked, buffer_slice(&dump));
        buffer_add(&forked, slice_skip(buffer_slice(&dump), dump.size - twice));
        add_record(&forked, 0, 400, WORDS(4194305, 0x7000, 0x7000, 4, 3), SLICE("later\0code"));
        scratch_write("." DUMP, "w", buffer_slice(&forked));
        buffer_deinit(&forked);
        jit_code_free(code);
        follow(false, 0);
        jit_code_add_dump(code, SLICE(DUMP));
        jit_code_refresh(code);
        expect_name(0x7000, 500, "later");
        expect_name(0x1000, 500, "second");
    }
    buffer_deinit(&dump);
}

Test(jit_code, survives_any_damaged_byte_of_a_dump)
{
    struct buffer dump = sample_dump(0);
    size_t usable = 0;
    for (size_t i = 0; i < 2 * dump.size; i++) {
        char *byte = &dump.data[i / 2], original = *byte;
        *byte = i % 2 ? '\xff' : '\0';
        scratch_write("." DUMP, "w", buffer_slice(&dump));
        *byte = original;
        jit_code_free(code);
        follow(false, 0);
        jit_code_add_dump(code, SLICE(DUMP));
        usable += jit_code_refresh(code) && jit_code_find(code, 0x1000, 100);
    }
    cr_assert_gt(usable, dump.size);
    buffer_deinit(&dump);
}
