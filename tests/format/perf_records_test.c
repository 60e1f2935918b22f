/* Framing, fields and trimming. Layouts are spelt out as the kernel's perf_event.h has them. */
#include <criterion/criterion.h>

#include "lib/format/perf_trimmer.h"
#include "tests/support/profiles.h"
#include "tests/support/synthetic_perf.h"

#define HEADER(kind, words) ((kind) | (uint64_t)(8 + 8 * (words)) << 48)

Test(perf_records, reads_a_sample_that_has_every_field)
{
    struct perf_attribute attribute = {
        .fields = (1 << 25) - 1,
        .read_format = 31,
        .branch_fields = PERF_BRANCH_HARDWARE_INDEX | PERF_BRANCH_COUNTERS,
        .user_registers = 0x180,
    };
    // clang-format off
    struct slice record = WORDS(
        HEADER(PERF_KIND_SAMPLE, 38),
        1, 2, 3 | UINT64_C(4) << 32, 5, 6, 1, 8, 9, 10, /* identifier to period */
        2, 0, 0, 11, 12, 0, 13, 14, 0,                  /* two counters */
        2, 15, 16,                                      /* chain */
        12, 0,                                          /* raw */
        1, 0, 17, 18, 0, 0,                             /* a branch, with index and counter */
        PERF_ABI_64, 19, 20,
        16, 21, 22, 8,                                  /* stack */
        0, 0);                                          /* weight, and so on */
    // clang-format on
    struct perf_sample sample;
    cr_assert(perf_sample_read(&sample, &attribute, record));
    cr_assert(sample.ip == 2 && sample.task.pid == 3 && sample.task.tid == 4 && sample.time == 5);
    cr_assert_eq(sample.period, 10);
    cr_assert(slice_equal(sample.chain, WORDS(15, 16)));
    cr_assert(slice_equal(sample.branches, WORDS(17, 18, 0)));
    cr_assert(slice_equal(sample.registers, WORDS(19, 20)));
    cr_assert(slice_equal(sample.stack, WORDS(21)));

    struct perf_counter counter;
    for (uint64_t value = 11; value <= 13; value += 2) {
        cr_assert(perf_counter_next(&sample.counters, attribute.read_format, &counter));
        cr_assert(counter.value == value && counter.id == value + 1);
    }
    cr_assert_not(perf_counter_next(&sample.counters, attribute.read_format, &counter));

    for (size_t size = 8; size < record.size - 16; size++)
        cr_assert_not(perf_sample_read(&sample, &attribute, slice_take(record, size)));
}

Test(perf_records, finds_an_event_by_an_id_in_the_middle_of_its_record)
{
    struct {
        struct perf_attribute attribute;
        uint64_t id;
    } body = {{.size = sizeof body.attribute, .flags = PERF_FLAG_SAMPLE_ID_ALL}};
    body.attribute.fields = PERF_FIELD_IP | PERF_FIELD_TIME | PERF_FIELD_ID | PERF_FIELD_CPU;
    struct perf_events events = {0};
    for (body.id = 70; body.id < 72; body.id++)
        expect_success(perf_events_add(&events, KEY_OF(body)));

    cr_assert_eq(perf_events_find(&events, WORDS(HEADER(PERF_KIND_SAMPLE, 4), 1, 2, 71, 3)), 1);
    cr_assert_eq(perf_events_find(&events, WORDS(HEADER(PERF_KIND_SWITCH, 3), 2, 71, 3)), 1);
    cr_assert_eq(perf_events_find(&events, WORDS(HEADER(PERF_KIND_SAMPLE, 4), 1, 2, 99, 3)), -1);
    perf_events_deinit(&events);
}

static void write_stream(struct synthetic *stream, bool is_trimmed)
{
    synthetic_init(stream);
    synthetic_event(stream, (struct perf_attribute){.fields = PERF_FIELD_USER_STACK});
    synthetic_record(stream, PERF_KIND_TRACING_DATA, 0, WORDS(16));
    buffer_add(&stream->bytes, WORDS(0, 0));
    synthetic_record(stream, PERF_KIND_FINISHED_INIT, 0, SLICE(""));
    struct slice chain = WORDS(PERF_CHAIN_USER, 1);
    stream->event = 2;
    synthetic_full_sample(stream, chain,
                          is_trimmed ? WORDS(16, 1, 2, 12, 77) : WORDS(32, 1, 2, 3, 4, 12, 77));
    synthetic_full_sample(stream, chain, is_trimmed ? WORDS(8, 1, 0) : WORDS(16, 1, 2, 0));
    synthetic_full_sample(stream, chain, WORDS(0));
}

Test(perf_records, trims_stacks_however_the_stream_is_cut)
{
    struct synthetic whole, trimmed;
    write_stream(&whole, false);
    write_stream(&trimmed, true);
    for (size_t piece = 1; piece <= whole.bytes.size; piece++) {
        struct perf_trimmer trimmer;
        struct buffer out = {0};
        perf_trimmer_init(&trimmer);
        for (struct slice rest = buffer_slice(&whole.bytes); rest.size;
             rest = slice_skip(rest, piece))
            expect_success(perf_trimmer_feed(&trimmer, slice_take(rest, piece), &out));
        cr_assert(slice_equal(buffer_slice(&out), buffer_slice(&trimmed.bytes)), "in %zus", piece);
        cr_assert(trimmer.ready);
        perf_trimmer_deinit(&trimmer);
        buffer_deinit(&out);
    }
    buffer_deinit(&whole.bytes);
    buffer_deinit(&trimmed.bytes);
}
