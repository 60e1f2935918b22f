/* The measureme reader, on files made here. The expected stacks are model-labelled. */
#include <criterion/criterion.h>

#include "lib/format/measureme.h"
#include "tests/support/bytes.h"
#include "tests/support/profiles.h"

extern const struct reader measureme_reader;

static struct buffer streams[MEASUREME_STREAM_COUNT], file;
static struct profile profile;

static uint64_t add_string(struct slice text)
{
    uint64_t id = MEASUREME_FIRST_CONCRETE_ID + streams[MEASUREME_STRINGS].size;
    buffer_add(&streams[MEASUREME_STRINGS], text);
    buffer_add_byte(&streams[MEASUREME_STRINGS], (char)MEASUREME_STRING_END);
    return id;
}

static uint64_t add_reference(uint64_t id, const char *after)
{
    uint64_t own = MEASUREME_FIRST_CONCRETE_ID + streams[MEASUREME_STRINGS].size;
    buffer_add_byte(&streams[MEASUREME_STRINGS], (char)MEASUREME_STRING_REFERENCE);
    buffer_add(&streams[MEASUREME_STRINGS], KEY_OF(id));
    add_string(slice_of(after));
    return own;
}

static void map_id(uint64_t virtual_id, uint64_t id)
{
    struct measureme_mapping mapping = {virtual_id, id - MEASUREME_FIRST_CONCRETE_ID};
    buffer_add(&streams[MEASUREME_INDEX], KEY_OF(mapping));
}

static void add_event(const char *kind, uint64_t id, uint32_t tid, uint64_t first, uint64_t second)
{
    struct measureme_event event =
        measureme_event(add_string(slice_of(kind)), id, tid, first, second);
    buffer_add(&streams[MEASUREME_EVENTS], KEY_OF(event));
}

static void add_span(const char *label, uint64_t start, uint64_t end)
{
    add_event("Query", add_string(slice_of(label)), 1, start, end);
}

static void start(void)
{
    for (int i = 0; i < MEASUREME_STREAM_COUNT; i++) {
        struct measureme_header header = measureme_stream_header(i);
        buffer_add(&streams[i], KEY_OF(header));
    }
    char *metadata =
        memory_format(MEASUREME_METADATA_FORMAT, 5000ULL, 42, "/bin/app it\\'s \\u{e9} secret");
    map_id(MEASUREME_METADATA_ID, add_string(slice_of(metadata)));
    free(metadata);
    profile_init(&profile, (struct profile_detail){.timeline = true});
}

static void finish(void)
{
    for (int i = 0; i < MEASUREME_STREAM_COUNT; i++)
        buffer_deinit(&streams[i]);
    buffer_deinit(&file);
    profile_deinit(&profile);
}

/* Pages are of an odd size, so that events and strings lie across them. Events come last. */
static struct slice make_file(void)
{
    struct measureme_header header = measureme_file_header();
    file.size = 0;
    buffer_add(&file, KEY_OF(header));
    for (int i = MEASUREME_STREAM_COUNT; i-- > 0;) {
        for (struct slice rest = buffer_slice(&streams[i]); rest.size;
             rest = slice_skip(rest, 21)) {
            struct measureme_page page = {i, MIN(rest.size, 21)};
            buffer_add(&file, KEY_OF(page));
            buffer_add(&file, slice_take(rest, page.size));
        }
    }
    return buffer_slice(&file);
}

static void expect_stacks(const char *filter, const char *expected)
{
    expect_success(read_bytes(&measureme_reader, make_file(), filter, &profile));
    expect_folded(&profile, expected);
}

TestSuite(measureme, .init = start, .fini = finish);

Test(measureme, gives_each_span_its_self_time_and_one_call)
{
    add_span("lex", 10, 30);
    add_event("Query", add_string(SLICE("wait")), 2, 0, UINT64_C(1) << 40);
    add_span("lex", 30, 35);
    add_span("parse", 5, 50);
    add_span("emit", 70, 70);
    expect_stacks(nullptr, "app;emit 0\napp;parse 20\napp;parse;lex 25\napp;wait 1099511627776\n");
    cr_assert_eq(profile.tree.total.samples, 5);
    cr_assert(profile.facts.spans && profile.facts.unit == UNIT_NANOSECONDS);
    cr_assert_str_eq(profile_fact(&profile, FACT_COMMAND).data, "app");
    cr_assert_eq(profile.notes.count, 0);

    static const uint64_t times[] = {5000, 5005, 5010, 5030, 5035};
    profile_sort_timeline(&profile);
    cr_assert_eq(profile.timeline.count, COUNT_OF(times));
    for (size_t i = 0; i < COUNT_OF(times); i++)
        cr_assert_eq(profile.timeline.items[i].time, times[i]);
}

Test(measureme, follows_virtual_ids_and_references_and_drops_arguments)
{
    add_event("Query", 7, 1, 0, 1);
    add_event("Query", 8, 1, 2, 4);
    add_event("QueryBlocked", 7, 1, 5, 8);
    map_id(7, add_string(SLICE("replaced")));
    map_id(7, add_reference(add_string(SLICE("type")), ";ck\x1emain"));
    expect_stacks(nullptr, "app;[Query] 2\napp;type:ck 1\napp;type:ck [QueryBlocked] 3\n");
}

Test(measureme, cuts_off_overlapping_callees_so_that_times_add_up)
{
    add_span("first", 10, 60);
    add_span("second", 40, 90);
    add_span("all", 0, 100);
    add_span("backwards", 300, 200);
    expect_stacks(nullptr, "app;all 20\napp;all;first 30\napp;all;second 50\n");
    cr_assert_eq(profile.notes.count, 2);
}

Test(measureme, reads_integers_and_instants_on_request)
{
    add_span("work", 0, 9);
    add_event("Size", add_string(SLICE("object\x1emain.o")), 1, 4096, MEASUREME_INTEGER);
    add_event("Size", add_string(SLICE("flush")), 1, 77, MEASUREME_INSTANT);
    expect_failure(read_bytes(&measureme_reader, make_file(), "Hit", &profile), "Size (2)");
    expect_stacks("Size", "app;flush 1\napp;object;main.o 4096\n");
}

Test(measureme, keeps_the_whole_events_of_a_file_that_was_cut_short)
{
    add_span("kept", 0, 9);
    add_span("lost", 10, 20);
    struct slice bytes = make_file();
    expect_success(
        read_bytes(&measureme_reader, slice_take(bytes, bytes.size - 3), nullptr, &profile));
    expect_folded(&profile, "app;kept 9\n");
    cr_assert(profile.facts.text[FACT_PARTIAL]);
}

Test(measureme, refuses_a_string_that_refers_to_itself)
{
    map_id(1, add_reference(1, ""));
    add_event("Query", 1, 1, 0, 1);
    expect_failure(read_bytes(&measureme_reader, make_file(), nullptr, &profile),
                   "refers to itself");
}

Test(measureme, refuses_other_versions)
{
    expect_failure(read_bytes(&measureme_reader, SLICE("MMPD\7\0\0\0"), nullptr, &profile),
                   "version 7");
}

Test(measureme, refuses_spans_that_nest_too_deeply)
{
    for (uint64_t depth = MOST_FRAMES + 1; depth > 0; depth--)
        add_event("", 1, 1, depth, 200000 - depth);
    expect_failure(read_bytes(&measureme_reader, make_file(), nullptr, &profile), "65,535 frames");
}

Test(measureme, survives_any_damage)
{
    add_span("lex", 10, 30);
    add_event("Size", add_reference(add_string(SLICE("a")), "b"), 1, 4, MEASUREME_INTEGER);
    add_event("Query", add_reference(add_string(SLICE("a")), "b"), 1, 5, 50);
    cr_assert_gt(read_damaged(&measureme_reader, make_file()), 50);
}
