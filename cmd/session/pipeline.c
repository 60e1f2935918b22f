/* Wiring the stages together. */
#include "cmd/session/pipeline.h"

#include "cmd/message.h"
#include "lib/base/workers.h"
#include "lib/profile/amount.h"

void pipeline_init(struct pipeline *pipeline, const char *default_output,
                   const char *default_format)
{
    *pipeline = (struct pipeline){
        .default_output = default_output,
        .default_format = default_format,
        .threads = workers_available(),
    };
}

void pipeline_deinit(struct pipeline *pipeline)
{
    ARRAY_FREE(&pipeline->operands);
    ARRAY_FREE(&pipeline->output_paths);
    ARRAY_FREE(&pipeline->destinations);
    pusher_free(pipeline->pusher);
    ARRAY_FREE(&pipeline->push.labels);
    shaping_deinit(&pipeline->shaping);
    pattern_free(pipeline->render.report.callers);
}

static struct error *unknown_format(const char *name)
{
    struct buffer known = {0};
    for (const struct writer *const *writer = writers; *writer; writer++)
        buffer_format(&known, "%s%s", known.size ? ", " : "", (*writer)->name);
    struct error *error =
        error_new("--format: '%s' is not one of: %s", name, buffer_string(&known));
    buffer_deinit(&known);
    return error;
}

/* Whether the name promises a picture or an archive, which a default format would not be. */
static bool names_foreign_format(const char *path)
{
    static const char *const suffixes[] = {".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf",
                                           ".gz",  ".zst", ".xz",   ".bz2", ".zip"};
    const char *suffix = strrchr(path, '.');
    return suffix && slice_is_one_of(slice_of(suffix), suffixes, COUNT_OF(suffixes));
}

static struct error *add_destination(struct pipeline *pipeline, const char *path)
{
    const char *format = pipeline->output_format ?: pipeline->default_format;
    const struct writer *writer = writer_for_path(path) ?: writer_named(format);
    if (!writer)
        return unknown_format(format);
    if (!pipeline->output_format && !writer_for_path(path) && names_foreign_format(path))
        return error_new("%s: cannot write a %s file; write %s and convert that, or name a format "
                         "with --format",
                         path, strrchr(path, '.'), writer->suffix);
    TRY(output_check(path));
    if (writer->require)
        writer->require(&pipeline->render, &pipeline->detail);
    ARRAY_PUSH(&pipeline->destinations, (struct destination){path, writer});
    return nullptr;
}

/* Some options concern the readers and writers as well as shaping. */
static void prepare_shaping(struct pipeline *pipeline)
{
    struct shaping *shaping = &pipeline->shaping;
    shaping->group_by = pipeline->detail.group_by;
    shaping->no_inline = pipeline->reading.options.no_inline;
    shaping->lines = pipeline->render.labels.lines;
    pipeline->reading.weigh_by_samples = shaping->weighting == WEIGH_BY_SAMPLES;
    shaping_require(shaping, &pipeline->detail);
}

struct error *pipeline_prepare(struct pipeline *pipeline)
{
    pipeline->reading.options.threads = pipeline->render.threads = pipeline->threads;
    prepare_shaping(pipeline);

    if (pipeline->output_format && !writer_named(pipeline->output_format))
        return unknown_format(pipeline->output_format);
    const char *usual = pipeline->output_format ? "-" : pipeline->default_output;
    if (pipeline->output_paths.count == 0 && usual)
        TRY(add_destination(pipeline, usual));
    for (size_t i = 0; i < pipeline->output_paths.count; i++)
        TRY(add_destination(pipeline, pipeline->output_paths.items[i]));

    const struct report_options *report = &pipeline->render.report;
    if ((report->top || report->callers || report->stacks) && !pipeline_has_report(pipeline))
        return error_new("--top, --callers and --stacks are for reports; add --format text, or an "
                         "output named .txt, .md or .json");
    return pusher_new(&pipeline->push, &pipeline->pusher);
}

bool pipeline_has_report(const struct pipeline *pipeline)
{
    for (size_t i = 0; i < pipeline->destinations.count; i++)
        if (pipeline->destinations.items[i].writer->is_report)
            return true;
    return false;
}

void pipeline_show_notes(const struct profile *profile)
{
    for (size_t i = 0; i < profile->notes.count; i++) {
        const struct profile_note *note = &profile->notes.items[i];
        (note->verbose ? message_detail : message)("%s", note->text);
    }
}

void pipeline_show_left(const struct profile *profile, const char *what, uint64_t left,
                        uint64_t whole)
{
    struct buffer text = {0};
    amount_add_share(&text, left, whole);
    buffer_format(&text, " of the %s: ", what);
    amount_add_weight(&text, profile, left);
    buffer_add_string(&text, " of ");
    amount_add_weight(&text, profile, whole);
    message("the filters left %s", buffer_string(&text));
    buffer_deinit(&text);
}

struct error *pipeline_shape(const struct pipeline *pipeline, struct profile *profile)
{
    uint64_t baseline = profile->baseline_total.weight;
    struct error *error = shaping_apply(&pipeline->shaping, profile);
    pipeline_show_notes(profile);
    if (error || !shaping_filters(&pipeline->shaping))
        return error;

    uint64_t left = profile->tree.total.weight;
    uint64_t whole = left + profile->facts.quality[QUALITY_FILTERED];
    if (baseline)
        pipeline_show_left(profile, "baseline", profile->baseline_total.weight, baseline);
    if (whole)
        pipeline_show_left(profile, "profile", left, whole);
    return nullptr;
}

struct error *pipeline_write_to(const struct pipeline *pipeline,
                                const struct destination *destination,
                                const struct profile *profile)
{
    struct output output;
    TRY(output_open(&output, destination->path, 0666));
    struct error *error = destination->writer->write(profile, &pipeline->render, &output);
    if (!error)
        return output_commit(&output);
    error = error_context(error, "%s", output.name);
    output_discard(&output);
    return error;
}

/* Returns the later error, if there is one, having shown the earlier. */
static struct error *keep_last(struct error *earlier, struct error *later)
{
    if (earlier && later)
        message_error(earlier);
    return later ?: earlier;
}

struct error *pipeline_write(const struct pipeline *pipeline, const struct profile *profile)
{
    message_clear_status();
    struct error *error = nullptr;
    for (size_t i = 0; i < pipeline->destinations.count; i++)
        error = keep_last(error,
                          pipeline_write_to(pipeline, &pipeline->destinations.items[i], profile));
    return pipeline->pusher ? keep_last(error, pusher_push(pipeline->pusher, profile)) : error;
}

static struct error *convert(const struct pipeline *pipeline, struct profile *profile)
{
    TRY(read_files(&pipeline->reading, pipeline->operands.items, pipeline->operands.count,
                   profile));
    bool had_samples = !profile_is_empty(profile);
    TRY(pipeline_shape(pipeline, profile));
    if (profile_is_empty(profile))
        return error_new(had_samples ? "no samples are left to write" : "the input has no samples");
    return pipeline_write(pipeline, profile);
}

struct error *pipeline_convert(struct pipeline *pipeline)
{
    TRY(pipeline_prepare(pipeline));
    struct profile profile;
    profile_init(&profile, pipeline->detail);
    struct error *error = convert(pipeline, &profile);
    profile_deinit(&profile);
    return error;
}
