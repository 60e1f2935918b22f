/* The pprof encoder and reader, against each other. */
#include <criterion/criterion.h>

#include "lib/format/pprof.h"
#include "lib/profile/merge.h"
#include "render/pprof/encoder.h"
#include "tests/support/bytes.h"
#include "tests/support/profiles.h"

extern const struct reader pprof_reader;

static const struct profile_detail all_detail = {GROUP_BY_THREAD, .threads = true, .lines = true};

static node_id add_random_call(struct profile *profile, uint64_t *state, node_id node)
{
    static const char *const names[] = {"main", "a b", "Vec<T>::push", "größe", "f(int)"};
    static const char *const paths[] = {"", "/bin/app", "/lib/libc.so.6", "[kernel.kallsyms]"};
    uint32_t path = random_below(state, COUNT_OF(paths));
    struct frame frame = {.kind = path == 3 ? FRAME_KERNEL : FRAME_NATIVE};
    frame.module =
        profile_add_module(profile, slice_of(paths[path]), slice_take(SLICE("c0ffee"), path));
    if (random_below(state, 9) == 0)
        return profile_child(profile, node, profile_add_marker(profile, FRAME_OFF_CPU));
    do {
        frame.name = profile_add_string(profile, slice_of(names[random_below(state, 5)]));
        frame.line = random_below(state, 3);
        frame.file = frame.line ? profile_add_string(profile, SLICE("src/app.c")) : 0;
        frame.flags = frame.kind && random_below(state, 2) ? FRAME_SUFFIXED : 0;
        node = profile_child(profile, node, profile_add_frame(profile, frame));
        frame.kind = FRAME_INLINED;
    } while (random_below(state, 3) == 0);
    return node;
}

static void init_random(struct profile *profile, uint64_t seed, unsigned stack_count)
{
    uint64_t state = seed;
    profile_init(profile, all_detail);
    profile->facts = (struct facts){
        .unit = random_below(&state, 2) ? UNIT_NANOSECONDS : UNIT_UNKNOWN,
        .scale = random_below(&state, 2),
        .has_samples = true,
        .wall_clock = random_below(&state, 2),
        .frequency = random_below(&state, 2) * 997,
        .start = 1700000000123456789,
        .duration = 5000,
        .quality = {[QUALITY_LOST] = 3, [QUALITY_FILTERED] = 77},
    };
    profile_set_fact(profile, FACT_COMMAND, SLICE("app --mode=a\nb"));
    while (stack_count--) {
        int32_t tid = (int32_t)random_below(&state, 4) - 1;
        node_id node = tid == 2 ? NODE_ROOT : profile_thread_root(profile, SLICE("io 1"), 7, tid);
        for (uint32_t depth = random_below(&state, 5); depth > 0; depth--)
            node = add_random_call(profile, &state, node);
        struct tally tally = {random_below(&state, 1000), 1 + random_below(&state, 3)};
        if (seed % 5 == 4 && random_below(&state, 2))
            profile_add_baseline(profile, node, tally);
        else
            profile_add(profile, node, tally);
    }
}

static struct buffer encode(const struct profile *profile, struct pprof_style style)
{
    struct pprof_encoder encoder;
    expect_success(pprof_encoder_init(&encoder, profile, style));
    struct buffer bytes = {0};
    pprof_encode(&encoder, 0, encoder.stacks.count, &bytes);
    pprof_encoder_deinit(&encoder);
    return bytes;
}

static void decode(const struct buffer *bytes, struct profile *profile)
{
    profile_init(profile, all_detail);
    cr_assert(pprof_recognise(buffer_slice(bytes)));
    expect_success(read_bytes(&pprof_reader, buffer_slice(bytes), nullptr, profile));
}

/* One line for each row, with all that is known of it. The caller frees the result. */
static char *dump(const struct profile *profile)
{
    struct catalog catalog;
    struct outline outline;
    catalog_init(&catalog, profile, SAME_FRAME, (struct label_style){.lines = true});
    outline_init(&outline, profile, &catalog);
    struct buffer text = {0};
    for (uint32_t i = 0; i < outline.count; i++) {
        const struct outline_row *row = &outline.rows[i];
        const struct frame *frame = profile_frame(profile, catalog.entries.items[row->entry].frame);
        const struct profile_module *module = profile_module(profile, frame->module);
        buffer_format(&text, "%u %s %u %u %s %s %s %ju %ju\n", row->depth,
                      catalog.entries.items[row->entry].label.data, frame->kind, frame->flags,
                      profile_string(profile, module->path).data,
                      profile_string(profile, module->build_id).data,
                      profile_string(profile, profile_thread(profile, frame->thread)->name).data,
                      (uintmax_t)row->self.samples, (uintmax_t)row->self.weight);
    }
    outline_deinit(&outline);
    catalog_deinit(&catalog);
    return buffer_string(&text);
}

static void expect_same(const struct profile *a, const struct profile *b)
{
    char *first = dump(a), *second = dump(b), *folded = written_as(a, "folded");
    cr_assert_str_eq(first, second);
    expect_folded(b, folded);
    free(first);
    free(second);
    free(folded);

    const struct facts *x = &a->facts, *y = &b->facts;
    cr_assert(x->unit == y->unit && x->scale == y->scale && x->has_samples == y->has_samples);
    cr_assert(x->wall_clock == y->wall_clock && x->frequency == y->frequency);
    cr_assert(x->start == y->start && x->duration == y->duration);
    cr_assert_arr_eq(x->quality, y->quality, sizeof x->quality);
    for (int i = 0; i < FACT_TEXT_COUNT; i++)
        cr_assert_str_eq(profile_fact(a, i).data, profile_fact(b, i).data);
}

Test(pprof, reads_back_all_that_it_wrote_and_writes_the_same_bytes_again)
{
    for (uint64_t seed = 0; seed < 100; seed++) {
        struct profile profile, copy;
        init_random(&profile, seed, 40);
        struct buffer bytes = encode(&profile, (struct pprof_style){0});
        decode(&bytes, &copy);
        expect_same(&profile, &copy);
        struct buffer again = encode(&copy, (struct pprof_style){0});
        cr_assert(slice_equal(buffer_slice(&bytes), buffer_slice(&again)));
        buffer_deinit(&bytes);
        buffer_deinit(&again);
        profile_deinit(&profile);
        profile_deinit(&copy);
    }
}

static void expect_only_used_locations(const struct buffer *bytes, size_t sample_count)
{
    Pprof__Profile *part = pprof__profile__unpack(nullptr, bytes->size, (uint8_t *)bytes->data);
    cr_assert(part && part->n_samples == sample_count);
    bool *is_used = memory_zeroed(part->n_locations + 1, sizeof *is_used);
    for (size_t i = 0; i < part->n_samples; i++)
        for (size_t j = 0; j < part->samples[i]->n_location_ids; j++)
            is_used[part->samples[i]->location_ids[j]] = true;
    cr_assert(!memchr(is_used + 1, false, part->n_locations));
    free(is_used);
    pprof__profile__free_unpacked(part, nullptr);
}

Test(pprof, parts_keep_within_their_limits_and_add_up_to_the_whole)
{
    static const struct {
        size_t stacks, bytes;
    } limits[] = {{1, SIZE_MAX}, {50, SIZE_MAX}, {SIZE_MAX, 2000}, {30, 1500}};
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        struct profile profile, sum;
        init_random(&profile, i, 300);
        profile_init(&sum, all_detail);
        struct pprof_encoder encoder;
        expect_success(pprof_encoder_init(&encoder, &profile, (struct pprof_style){0}));
        struct buffer bytes = {0};
        for (size_t next = 0, count; next < encoder.stacks.count; next += count, bytes.size = 0) {
            count = pprof_encode_within(&encoder, next, limits[i].stacks, limits[i].bytes, &bytes);
            cr_assert(count >= 1 && count <= limits[i].stacks && bytes.size <= limits[i].bytes);
            expect_only_used_locations(&bytes, count);
            struct profile part;
            decode(&bytes, &part);
            expect_success(profile_merge(&sum, &part));
            profile_deinit(&part);
        }
        expect_same(&profile, &sum);
        buffer_deinit(&bytes);
        pprof_encoder_deinit(&encoder);
        profile_deinit(&profile);
        profile_deinit(&sum);
    }
}

Test(pprof, takes_a_servers_own_type_names_and_leaves_out_thread_labels)
{
    struct profile profile;
    init_random(&profile, 1, 20);
    struct buffer bytes = encode(&profile, (struct pprof_style){"ticks", "jiffies", true, true});
    Pprof__Profile *message = pprof__profile__unpack(nullptr, bytes.size, (uint8_t *)bytes.data);
    cr_assert(message && message->n_sample_types == 1);
    cr_assert_arr_eq(message->strings[message->sample_types[0]->type].data, "ticks", 5);
    cr_assert_arr_eq(message->strings[message->period_type->unit].data, "jiffies", 7);
    uint64_t weight = 0;
    for (size_t i = 0; i < message->n_samples; i++) {
        cr_assert(message->samples[i]->n_labels == 0 && message->samples[i]->n_values == 1);
        weight += message->samples[i]->values[0];
    }
    cr_assert_eq(weight, profile.tree.total.weight);
    cr_assert_null(slice_find(buffer_slice(&bytes), SLICE("io 1")));
    pprof__profile__free_unpacked(message, nullptr);
    buffer_deinit(&bytes);
    profile_deinit(&profile);
}

Test(pprof, refuses_weights_that_would_turn_negative)
{
    struct profile profile;
    profile_init(&profile, all_detail);
    add_stack(&profile, "main", (uint64_t)INT64_MAX + 1);
    struct pprof_encoder encoder;
    expect_failure(pprof_encoder_init(&encoder, &profile, (struct pprof_style){0}), "2^63 - 1");
    profile_deinit(&profile);
}

Test(pprof, survives_any_damage)
{
    struct profile profile;
    init_random(&profile, 2, 8);
    struct buffer bytes = encode(&profile, (struct pprof_style){0});
    cr_assert_gt(read_damaged(&pprof_reader, buffer_slice(&bytes)), bytes.size);
    buffer_deinit(&bytes);
    profile_deinit(&profile);
}

Test(pprof, is_not_seen_in_text)
{
    static const char *const texts[] = {
        "\n\nmain;a 1\n", "H 1\nP 2\nh 3\np 4\n",   "2 3\n", "\n", "\"quoted\";name 4\n",
        "*;a 1\n",        "\r\nperf 12 1.0: 1 x:\n"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        cr_assert_not(pprof_recognise(slice_of(texts[i])), "%s", texts[i]);
}
