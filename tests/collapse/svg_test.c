/* Saving a profile in a graph and reading it back. */
#include <criterion/criterion.h>
#include <unistd.h>

#include "collapse/reader.h"
#include "lib/format/svg_block.h"
#include "tests/support/profiles.h"

extern const struct reader svg_reader;

static const struct profile_detail every_detail = {
    .threads = true, .lines = true, .timeline = true};

static struct error *read_graph(struct slice graph, struct profile *profile)
{
    char path[] = "/tmp/cflame-graph-XXXXXX";
    int fd = mkstemp(path);
    cr_assert_eq(write(fd, graph.data, graph.size), (ssize_t)graph.size);
    close(fd);
    struct input input;
    expect_success(input_open(&input, path));
    unlink(path);
    profile_init(profile, every_detail);
    struct error *error = svg_reader.read(&input, &(struct read_options){.threads = 1}, profile);
    input_close(&input);
    return error;
}

static char *drawn(const struct profile *profile, const char *format)
{
    struct render_options options = {
        .threads = 1, .labels.lines = true, .svg = {.flame_chart = true, .no_script = true}};
    struct output output;
    output_init_memory(&output);
    expect_success(writer_named(format)->write(profile, &options, &output));
    char *graph = memory_copy_string(buffer_string(&output.buffer));
    output_discard(&output);
    return graph;
}

static struct buffer block_of(const struct profile *profile)
{
    char *graph = drawn(profile, "svg");
    struct buffer block = {0};
    expect_success(svg_block_unpack(&block, slice_of(graph)));
    free(graph);
    return block;
}

static struct error *read_block(struct slice block, struct profile *profile)
{
    struct buffer graph = {0};
    expect_success(svg_block_pack(&graph, block, 1));
    struct error *error = read_graph(buffer_slice(&graph), profile);
    buffer_deinit(&graph);
    return error;
}

/* A profile with a value in every field of the model. */
static void make_full_profile(struct profile *profile)
{
    profile_init(profile, every_detail);
    profile->facts = (struct facts){
        .unit = UNIT_EVENTS,
        .scale = 2,
        .has_samples = true,
        .wall_clock = true,
        .reversed = true,
        .spans = true,
        .frequency = 997,
        .start = UINT64_MAX,
        .duration = 5,
    };
    for (enum fact_text fact = 0; fact < FACT_TEXT_COUNT; fact++)
        profile_set_fact(profile, fact, slice_of(fact_text_names[fact]));
    for (enum quality quality = 0; quality < QUALITY_COUNT; quality++)
        profile->facts.quality[quality] = quality + 1;

    for (int32_t tid = 7; tid <= 8; tid++) {
        struct frame frame = {.name = profile_add_string(profile, SLICE("bake")),
                              .line = tid,
                              .kind = FRAME_INLINED,
                              .flags = FRAME_SUFFIXED | FRAME_UNNAMED};
        frame.module = profile_add_module(profile, SLICE("/opt/kiln"), SLICE("c0ffee"));
        frame.file = profile_add_string(profile, SLICE("oven.c"));
        node_id node = profile_child(profile, profile_thread_root(profile, SLICE("a b"), -1, tid),
                                     profile_add_frame(profile, frame));
        uint64_t weight = (UINT64_C(1) << 62) + (uint64_t)tid;
        profile_add(profile, node, (struct tally){weight, 3});
        ARRAY_PUSH(&profile->timeline,
                   (struct moment){tid * UINT64_C(1000), weight, node,
                                   profile_add_thread(profile, SLICE("a b"), -1, tid)});
    }
}

Test(svg_reader, every_field_of_the_model_survives)
{
    struct profile profile, copy;
    make_full_profile(&profile);
    char *graph = drawn(&profile, "svg");
    expect_success(read_graph(slice_of(graph), &copy));

    char *again = drawn(&copy, "svg");
    cr_expect_str_eq(again, graph);
    cr_expect(copy.facts.unit == UNIT_EVENTS && copy.facts.scale == 2 && copy.facts.has_samples);
    cr_expect(copy.facts.wall_clock && copy.facts.reversed && copy.facts.frequency == 997);
    cr_expect(copy.facts.start == UINT64_MAX && copy.facts.duration == 5 && copy.facts.spans);
    cr_expect_arr_eq(copy.facts.quality, profile.facts.quality, sizeof copy.facts.quality);
    cr_expect_str_eq(profile_fact(&copy, FACT_RECORDER).data, "recorder");

    cr_assert_eq(copy.timeline.count, 2);
    struct moment last = copy.timeline.items[1];
    const struct node *node = &copy.tree.nodes.items[last.node];
    const struct frame *frame = profile_frame(&copy, node->label);
    const struct profile_thread *thread = profile_thread(&copy, last.thread);
    cr_expect(last.time == 8000 && last.weight == (UINT64_C(1) << 62) + 8);
    cr_expect(node->self.weight == last.weight && node->self.samples == 3);
    cr_expect(frame->line == 8 && frame->kind == FRAME_INLINED && frame->flags == 3);
    cr_expect(thread->pid == -1 && thread->tid == 8);
    cr_expect_str_eq(profile_string(&copy, frame->file).data, "oven.c");
    cr_expect_str_eq(profile_string(&copy, profile_module(&copy, frame->module)->build_id).data,
                     "c0ffee");
    free(again);
    free(graph);
    profile_deinit(&copy);
    profile_deinit(&profile);
}

Test(svg_reader, any_profile_folds_the_same_after_a_round_trip)
{
    for (uint64_t seed = 0; seed < 120; seed++) {
        struct profile profile, copy;
        profile_init(&profile, (struct profile_detail){0});
        uint64_t state = seed + 1;
        add_random_stacks(&profile, &state, (unsigned)seed * 3);
        for (node_id node = 1; seed % 3 == 1 && node < profile.tree.nodes.count; node += 2)
            profile_add_baseline(&profile, node, (struct tally){random_below(&state, 9), 1});
        profile_rescale(&profile, seed % 4);

        char *graph = drawn(&profile, seed % 2 ? "svg" : "html");
        expect_success(read_graph(slice_of(graph), &copy));
        char *folded = written_as(&profile, "folded");
        expect_folded(&copy, folded);
        cr_assert_eq(copy.tree.total.samples, profile.tree.total.samples);
        free(folded);
        free(graph);
        profile_deinit(&copy);
        profile_deinit(&profile);
    }
}

Test(svg_reader, what_no_stack_uses_is_not_saved)
{
    struct profile profile;
    profile_init(&profile, (struct profile_detail){0});
    add_stack(&profile, "kept", 1);
    profile_add_frame(&profile,
                      (struct frame){profile_add_string(&profile, SLICE("secret")),
                                     profile_add_module(&profile, SLICE("/secret"), SLICE(""))});
    struct buffer block = block_of(&profile);
    cr_expect_not_null(slice_find(buffer_slice(&block), SLICE("kept")));
    cr_expect_null(slice_find(buffer_slice(&block), SLICE("secret")));
    buffer_deinit(&block);
    profile_deinit(&profile);
}

Test(svg_reader, a_section_from_a_later_version_is_skipped)
{
    struct profile profile, copy;
    profile_init(&profile, (struct profile_detail){0});
    add_stack(&profile, "a;b", 4);
    struct buffer block = block_of(&profile), longer = {0};
    svg_block_add_pair(&longer, "later", SLICE("\xff\xff"));
    buffer_add(&longer, buffer_slice(&block));
    expect_success(read_block(buffer_slice(&longer), &copy));
    expect_folded(&copy, "a;b 4\n");
    buffer_deinit(&longer);
    buffer_deinit(&block);
    profile_deinit(&copy);
    profile_deinit(&profile);
}

Test(svg_reader, a_block_with_a_wrong_byte_is_refused_or_is_still_a_sound_profile)
{
    struct profile profile, copy;
    make_full_profile(&profile);
    struct buffer block = block_of(&profile);
    uint64_t state = 1;
    unsigned refused = 0;
    for (size_t place = 0; place < block.size; place++) {
        char right = block.data[place];
        block.data[place] = (char)(right ^ (1 + random_below(&state, 255)));
        struct error *error = read_block(buffer_slice(&block), &copy);
        if (error)
            refused++;
        else
            free(drawn(&copy, "svg"));
        error_free(error);
        profile_deinit(&copy);
        block.data[place] = right;
    }
    cr_expect_gt(refused, 50);
    buffer_deinit(&block);
    profile_deinit(&profile);
}
