/* Reading the runs of a comparison, and giving its verdict. */
#include "cmd/session/compare.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "cmd/message.h"
#include "lib/base/workers.h"
#include "lib/profile/transform.h"
#include "render/report/report.h"

static const char *const side_names[SIDE_COUNT] = {"before", "after"};

/* Folded text has no unit, but the user may know that its counts are samples. */
static void take_weights_as_samples(struct profile *run)
{
    if (run->facts.unit != UNIT_UNKNOWN || run->facts.has_samples || run->facts.scale)
        return;
    for (size_t node = 0; node < run->tree.nodes.count; node++)
        run->tree.nodes.items[node].self.samples = run->tree.nodes.items[node].self.weight;
    run->tree.total.samples = run->tree.total.weight;
    run->facts.unit = UNIT_SAMPLES;
    run->facts.has_samples = true;
    profile_prune(run);
}

static void pass_notes_on(struct comparison *comparison, enum side side, const struct profile *run)
{
    for (size_t i = 0; i < run->notes.count; i++)
        profile_note(&comparison->profile, run->notes.items[i].verbose, "%s: %s", side_names[side],
                     run->notes.items[i].text);
    if (run->facts.text[FACT_PARTIAL])
        profile_note(&comparison->profile, false, "warning: a run %s is partial: %s",
                     side_names[side], profile_fact(run, FACT_PARTIAL).data);
}

static struct error *shape_and_add(const struct pipeline *pipeline, struct comparison *comparison,
                                   enum side side, struct profile *run)
{
    if (profile_is_empty(run))
        return error_new("the input has no samples");
    const char *unit = pipeline->render.svg.count_name;
    if (unit && strcmp(unit, "samples") == 0)
        take_weights_as_samples(run);

    struct shaping shaping = pipeline->shaping;
    shaping.reverse = false; /* left until the runs are one profile */
    TRY(shaping_apply(&shaping, run));
    pass_notes_on(comparison, side, run);
    return comparison_add(comparison, side, run);
}

static struct error *add_run(const struct pipeline *pipeline, struct comparison *comparison,
                             enum side side, const char *path)
{
    struct profile run;
    profile_init(&run, pipeline->detail);
    struct error *error =
        read_files(&pipeline->reading, &path, 1, &run)
            ?: error_context(shape_and_add(pipeline, comparison, side, &run), "%s", path);
    profile_deinit(&run);
    return error;
}

static bool is_folder_of_runs(const char *path)
{
    struct stat status;
    return strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISDIR(status.st_mode) &&
           !read_is_perf_folder(path);
}

static int is_not_hidden(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static struct error *add_side(const struct pipeline *pipeline, struct comparison *comparison,
                              enum side side, const char *path)
{
    if (!is_folder_of_runs(path))
        return add_run(pipeline, comparison, side, path);

    struct dirent **entries;
    int count = scandir(path, &entries, is_not_hidden, alphasort);
    if (count < 0)
        return error_system(errno, "cannot list %s", path);
    struct error *error = nullptr;
    const char *slash = slice_ends_with(slice_of(path), SLICE("/")) ? "" : "/";
    for (int i = 0; i < count; i++) {
        char *file = memory_format("%s%s%s", path, slash, entries[i]->d_name);
        if (!error && !is_folder_of_runs(file))
            error = add_run(pipeline, comparison, side, file);
        free(file);
        free(entries[i]);
    }
    free(entries);
    if (!error && comparison->sides[side].runs == 0)
        return error_new("the directory %s has no files; put one profile in it for each run", path);
    return error;
}

/* Two files, read at the same time with half of the threads each. */
struct file_pair {
    const struct pipeline *pipeline;
    struct profile runs[SIDE_COUNT];
    struct error *errors[SIDE_COUNT];
};

/* Threads that share a file must join their trees afterwards, which one with its own is spared. But
 * with files of unlike size, half of the threads would soon be idle. */
static bool suit_a_pair(const struct pipeline *pipeline)
{
    off_t sizes[SIDE_COUNT];
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const char *path = pipeline->operands.items[side];
        struct stat status;
        if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
            return false;
        sizes[side] = status.st_size;
    }
    return pipeline->threads > 1 && MAX(sizes[0], sizes[1]) / 2 < MIN(sizes[0], sizes[1]);
}

static void read_one_of_pair(void *context, unsigned side)
{
    struct file_pair *pair = context;
    struct reading reading = pair->pipeline->reading;
    reading.options.threads /= SIDE_COUNT;
    profile_init(&pair->runs[side], pair->pipeline->detail);
    pair->errors[side] =
        read_files(&reading, &pair->pipeline->operands.items[side], 1, &pair->runs[side]);
}

static struct error *add_pair(const struct pipeline *pipeline, struct comparison *comparison)
{
    struct file_pair pair = {pipeline};
    workers_run(SIDE_COUNT, read_one_of_pair, &pair);
    struct error *error = error_first(pair.errors[SIDE_BEFORE], pair.errors[SIDE_AFTER]);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        if (!error)
            error = error_context(shape_and_add(pipeline, comparison, side, &pair.runs[side]), "%s",
                                  pipeline->operands.items[side]);
        profile_deinit(&pair.runs[side]);
    }
    return error;
}

static struct error *add_sides(const struct pipeline *pipeline, struct comparison *comparison)
{
    if (suit_a_pair(pipeline))
        return add_pair(pipeline, comparison);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        TRY(add_side(pipeline, comparison, side, pipeline->operands.items[side]));
    return nullptr;
}

static void warn_of_lost_samples(struct comparison *comparison)
{
    for (enum side side = 0; side < SIDE_COUNT; side++)
        if (comparison->sides[side].lost)
            profile_note(&comparison->profile, false,
                         "warning: the recorder lost %" PRIu64 " samples %s, so that side looks "
                         "faster than it was",
                         comparison->sides[side].lost, side_names[side]);
}

/* A failure is said even with -q. A pass is left to the report, if there is one. */
static void show_verdict(const struct pipeline *pipeline, const struct comparison *comparison)
{
    bool fails = comparison_fails(comparison);
    if (!comparison->settings.has_limit || (!fails && pipeline_has_report(pipeline)))
        return;
    struct output words;
    struct page page;
    output_init_memory(&words);
    page_init(&page, PAGE_TEXT, &comparison->profile, &words);
    gate_to_page(comparison, &page);
    if (fails)
        message_error(error_new("the gate %s", buffer_string(&words.buffer)));
    else
        message("the gate %s", buffer_string(&words.buffer));
    page_deinit(&page);
    output_discard(&words);
}

static void show_what_is_left(const struct comparison *comparison, enum side side)
{
    const struct profile *profile = &comparison->profile;
    double left = side == SIDE_BEFORE ? comparison->total.before : comparison->total.after;
    pipeline_show_left(profile, side == SIDE_BEFORE ? "baseline" : "profile",
                       (uint64_t)(left + 0.5),
                       (uint64_t)(comparison_whole(comparison, side) + 0.5));
}

struct error *compare_read(const struct pipeline *pipeline, struct comparison *comparison)
{
    const string_list *operands = &pipeline->operands;
    if (operands->count != SIDE_COUNT)
        return error_new("give two inputs, BEFORE and AFTER; several runs of one side go in a "
                         "directory");
    if (strcmp(operands->items[SIDE_BEFORE], "-") == 0 &&
        strcmp(operands->items[SIDE_AFTER], "-") == 0)
        return error_new("only one side can come from standard input");

    comparison->settings.by_line = pipeline->render.labels.lines;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        comparison->settings.names[side] = operands->items[side];
        comparison->settings.only_noise &= !is_folder_of_runs(operands->items[side]);
    }
    TRY(add_sides(pipeline, comparison));
    warn_of_lost_samples(comparison);
    return comparison_finish(comparison);
}

static struct error *compare(struct pipeline *pipeline, struct comparison *comparison)
{
    TRY(compare_read(pipeline, comparison));
    pipeline_show_notes(&comparison->profile);
    if (shaping_filters(&pipeline->shaping))
        for (enum side side = 0; side < SIDE_COUNT; side++)
            show_what_is_left(comparison, side);
    if (profile_is_empty(&comparison->profile))
        return error_new("no samples are left to compare");
    if (pipeline->shaping.reverse)
        profile_reverse(&comparison->profile);

    pipeline->render.report.comparison = comparison;
    struct error *error = pipeline_write(pipeline, &comparison->profile);
    pipeline->render.report.comparison = nullptr;
    show_verdict(pipeline, comparison);
    return error;
}

struct error *pipeline_compare(struct pipeline *pipeline, struct comparison_settings settings,
                               bool *over_limit)
{
    if (settings.has_limit && settings.normalize && !shaping_filters(&pipeline->shaping))
        return error_new("--fail-over could never fail, since --normalize makes the totals equal; "
                         "add --focus to limit the share of some functions");
    TRY(pipeline_prepare(pipeline));
    settings.only_noise = !settings.has_limit && !pipeline_has_report(pipeline);

    struct comparison comparison;
    comparison_init(&comparison, settings);
    struct error *error = compare(pipeline, &comparison);
    *over_limit = !error && comparison_fails(&comparison);
    comparison_deinit(&comparison);
    return error;
}
