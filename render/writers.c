/* The list of output formats. */
#include "render/writer.h"

// clang-format off
#define X(name) extern const struct writer name __attribute__((weak));
#define LIST                                                                                       \
    X(svg_writer)                                                                                  \
    X(html_writer) X(folded_writer) X(text_writer) X(json_writer) X(markdown_writer)               \
        X(pprof_writer) X(speedscope_writer) X(trace_writer)
LIST
#undef X
#define X(name) &(name),
    static const struct writer *const all[] = {LIST};
const struct writer *writers[COUNT_OF(all) + 1];
__attribute__((constructor)) static void list_writers(void)
{
    for (size_t i = 0, count = 0; i < COUNT_OF(all); i++)
        if (all[i])
            writers[count++] = all[i];
}

const struct writer *writer_named(const char *name)
{
    for (const struct writer *const *writer = writers; *writer; writer++)
        if (strcmp((*writer)->name, name) == 0)
            return *writer;
    return NULL;
}

const struct writer *writer_for_path(const char *path)
{
    const struct writer *best = NULL;
    for (const struct writer *const *writer = writers; *writer; writer++)
        if (slice_ends_with(slice_of(path), slice_of((*writer)->suffix)) &&
            (!best || strlen((*writer)->suffix) > strlen(best->suffix)))
            best = *writer;
    return best;
}
