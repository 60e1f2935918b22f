/* The list of output formats. */
#include "render/writer.h"

extern const struct writer svg_writer, html_writer, folded_writer, text_writer, json_writer,
    markdown_writer, pprof_writer, speedscope_writer, trace_writer;

const struct writer *const writers[] = {
    &svg_writer,      &html_writer,  &folded_writer,     &text_writer,  &json_writer,
    &markdown_writer, &pprof_writer, &speedscope_writer, &trace_writer, nullptr,
};

const struct writer *writer_named(const char *name)
{
    for (const struct writer *const *writer = writers; *writer; writer++)
        if (strcmp((*writer)->name, name) == 0)
            return *writer;
    return nullptr;
}

const struct writer *writer_for_path(const char *path)
{
    const struct writer *best = nullptr;
    for (const struct writer *const *writer = writers; *writer; writer++)
        if (slice_ends_with(slice_of(path), slice_of((*writer)->suffix)) &&
            (!best || strlen((*writer)->suffix) > strlen(best->suffix)))
            best = *writer;
    return best;
}
