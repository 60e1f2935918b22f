/* The text, Markdown and JSON writers. Each describes a plain profile, and compares the columns of
 * a differential. */
#include "render/report/report.h"

/* Where a report goes: one of the two. */
struct medium {
    struct page *page;
    struct json *json;
};

static struct error *report_summary(const struct profile *profile,
                                    const struct render_options *options, struct medium medium)
{
    struct summary summary;
    struct error *error = summary_init(&summary, profile, options);
    if (!error && medium.page)
        summary_to_page(&summary, medium.page);
    else if (!error)
        summary_to_json(&summary, medium.json);
    summary_deinit(&summary);
    return error;
}

static struct error *report_comparison(const struct profile *profile,
                                       const struct render_options *options, struct medium medium)
{
    if (options->report.callers || options->report.stacks)
        return error_new("--callers and --stacks describe one profile, not a comparison; --focus "
                         "and --root-at narrow a comparison to a function");
    struct comparison own;
    comparison_init(&own, (struct comparison_settings){.by_line = options->labels.lines});
    const struct comparison *comparison = options->report.comparison ?: &own;
    struct error *error = comparison == &own ? comparison_of_columns(&own, profile) : nullptr;
    if (!error && medium.page)
        comparison_to_page(comparison, &options->report, medium.page);
    else if (!error)
        comparison_to_json(comparison, &options->report, medium.json);
    comparison_deinit(&own);
    return error;
}

static struct error *report(const struct profile *profile, const struct render_options *options,
                            struct medium medium)
{
    return (profile->facts.differential ? report_comparison : report_summary)(profile, options,
                                                                              medium);
}

static struct error *write_page(const struct profile *profile, const struct render_options *options,
                                struct output *output, enum page_style style)
{
    struct page page;
    page_init(&page, style, profile, output);
    struct error *error = report(profile, options, (struct medium){.page = &page});
    page_deinit(&page);
    return error;
}

static struct error *write_text(const struct profile *profile, const struct render_options *options,
                                struct output *output)
{
    return write_page(profile, options, output, PAGE_TEXT);
}

static struct error *write_markdown(const struct profile *profile,
                                    const struct render_options *options, struct output *output)
{
    return write_page(profile, options, output, PAGE_MARKDOWN);
}

static struct error *write_json(const struct profile *profile, const struct render_options *options,
                                struct output *output)
{
    struct json json;
    json_init(&json, output, JSON_INDENTED);
    struct error *error = report(profile, options, (struct medium){.json = &json});
    json_finish(&json);
    return error;
}

static void require(const struct render_options *options, struct profile_detail *detail)
{
    detail->threads |= options->report.stacks;
}

const struct writer text_writer = {"text", ".txt", require, write_text, .is_report = true};
const struct writer markdown_writer = {"markdown", ".md", require, write_markdown,
                                       .is_report = true};
const struct writer json_writer = {"json", ".json", require, write_json, .is_report = true};
