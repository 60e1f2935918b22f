/* Checking a profile, and what is written from it. */
#include "tests/fuzz/properties.h"

#include <yajl/yajl_parse.h>

#include "lib/profile/transform.h"

struct settings choose_settings(struct trial *trial)
{
    struct settings settings = {.reading.options.threads = 1, .render.threads = 1};
    size_t writer_count = 1;
    while (writers[writer_count])
        writer_count++;
    settings.writer = writers[choose(trial, 4) % writer_count];
    settings.detail.group_by = choose(trial, 2);
    settings.detail.threads = choose(trial, 1);
    settings.detail.lines = settings.render.labels.lines = choose(trial, 1);
    settings.render.svg.flame_chart = choose(trial, 1);
    settings.reverse = choose(trial, 1);
    settings.fold_recursion = choose(trial, 1);
    settings.reading.weigh_by_samples = choose(trial, 1);

    struct read_options *options = &settings.reading.options;
    options->no_inline = choose(trial, 1);
    options->wall_clock = choose(trial, 1);
    options->addresses = choose(trial, 1);
    options->offsets = choose(trial, 1);
    options->span_arguments = choose(trial, 1);
    options->no_differential = choose(trial, 1);
    static const char *const filters[] = {nullptr, "cpu-clock", "cycles", "samples"};
    options->event_filter = filters[choose(trial, 2)];

    settings.render.svg.no_script = true; /* which no input changes */
    if (settings.writer->require)
        settings.writer->require(&settings.render, &settings.detail);
    return settings;
}

static bool tally_equal(struct tally a, struct tally b)
{
    return a.weight == b.weight && a.samples == b.samples;
}

static void check_model(const struct profile *profile)
{
    struct tally after = {0}, before = {0};
    for (node_id id = 0; id < profile->tree.nodes.count; id++) {
        const struct node *node = &profile->tree.nodes.items[id];
        struct tally baseline = profile_baseline(profile, id);
        MUST(tally_add(&after, node->self) && tally_add(&before, baseline));
        if (id == NODE_ROOT)
            continue;
        MUST(node->parent < id && node->label != 0);
        MUST(node->first_child || !tally_is_empty(node->self) || !tally_is_empty(baseline));
        struct slice name = profile_string(profile, profile_frame(profile, node->label)->name);
        MUST(!slice_find(name, SLICE(";")) && !slice_find(name, SLICE("\n")));
    }
    MUST(tally_equal(after, profile->tree.total) && tally_equal(before, profile->baseline_total));
    for (size_t i = 0; i < profile->timeline.count; i++)
        MUST(profile->timeline.items[i].node < profile->tree.nodes.count);
}

struct buffer folded_form(const struct profile *profile)
{
    struct output output;
    output_init_memory(&output);
    MUST_WORK(writer_named("folded")->write(profile, &(struct render_options){1}, &output));
    struct buffer text = {0};
    buffer_add(&text, buffer_slice(&output.buffer));
    output_discard(&output);
    return text;
}

/* No format may pass on a control character, which a terminal would obey and XML cannot hold. */
static void check_text(struct slice text)
{
    for (size_t i = 0; i < text.size; i++)
        MUST((uint8_t)text.data[i] >= ' ' || text.data[i] == '\n' || text.data[i] == '\t');
}

static void check_json(struct slice text)
{
    yajl_handle parser = yajl_alloc(nullptr, nullptr, nullptr);
    MUST(yajl_parse(parser, (const uint8_t *)text.data, text.size) == yajl_status_ok);
    MUST(yajl_complete_parse(parser) == yajl_status_ok);
    yajl_free(parser);
}

static struct error *read_bytes(const struct reading *reading, struct slice bytes,
                                struct profile *profile)
{
    const char *path = fuzz_file(bytes);
    return read_files(reading, &path, 1, profile);
}

/* A graph keeps everything. pprof keeps the whole weight, unless that has fractions. */
static void check_read_back(const struct profile *profile, struct slice written, bool is_graph)
{
    struct profile again;
    profile_init(&again, profile->detail);
    MUST_WORK(read_bytes(&(struct reading){.options.threads = 1}, written, &again));
    if (is_graph) {
        struct buffer first = folded_form(profile), second = folded_form(&again);
        MUST(slice_equal(buffer_slice(&first), buffer_slice(&second)));
        buffer_deinit(&first);
        buffer_deinit(&second);
    } else if (profile->facts.scale == 0) {
        MUST(again.tree.total.weight == profile->tree.total.weight);
        MUST(again.baseline_total.weight == profile->baseline_total.weight);
    }
    profile_deinit(&again);
}

static void check_written(const struct profile *profile, const struct writer *writer,
                          struct slice written)
{
    bool is_graph = writer == writer_named("svg") || writer == writer_named("html");
    bool is_pprof = writer == writer_named("pprof");
    if (is_graph || is_pprof)
        check_read_back(profile, written, is_graph);
    if (slice_ends_with(slice_of(writer->suffix), SLICE(".json")))
        check_json(written);
    if (!is_pprof && writer != writer_named("folded"))
        check_text(written);
}

void check_profile(struct trial *trial, const struct settings *settings, struct profile *profile)
{
    check_model(profile);
    struct tally after = profile->tree.total, before = profile->baseline_total;
    if (settings->fold_recursion)
        profile_fold_recursion(profile);
    if (settings->reverse)
        profile_reverse(profile);
    profile_sort_timeline(profile);
    check_model(profile);
    MUST(tally_equal(after, profile->tree.total) && tally_equal(before, profile->baseline_total));

    struct buffer folded = folded_form(profile);
    buffer_add(&trial->outcome, buffer_slice(&folded));
    buffer_deinit(&folded);

    struct output output;
    output_init_memory(&output);
    if (!profile_is_empty(profile) &&
        accepted(trial, settings->writer->write(profile, &settings->render, &output)))
        check_written(profile, settings->writer, buffer_slice(&output.buffer));
    output_discard(&output);
}

void check_file(struct trial *trial, const struct settings *settings, struct slice bytes)
{
    struct profile profile;
    profile_init(&profile, settings->detail);
    if (accepted(trial, read_bytes(&settings->reading, bytes, &profile)))
        check_profile(trial, settings, &profile);
    profile_deinit(&profile);
}
