/* The pipeline that every command runs with its own defaults: read or record, shape, write. */
#pragma once

#include "cmd/options/option.h"
#include "cmd/session/pusher.h"
#include "cmd/session/read.h"
#include "cmd/session/shape.h"
#include "render/writer.h"

struct destination {
    const char *path; /* "-" for standard output */
    const struct writer *writer;
};

struct pipeline {
    const char *default_output; /* nullptr for none */
    const char *default_format;

    /* From the command line: */
    string_list operands;
    string_list output_paths;
    const char *output_format;
    unsigned threads;
    struct reading reading;
    struct shaping shaping;
    struct render_options render;
    struct push_settings push;

    /* Completed by pipeline_prepare(): */
    struct profile_detail detail;
    ARRAY(struct destination) destinations;
    struct pusher *pusher; /* nullptr without --push */
};

void pipeline_init(struct pipeline *pipeline, const char *default_output,
                   const char *default_format);
void pipeline_deinit(struct pipeline *pipeline);

/* Chooses each output's format, checks that it can be written, and works out the detail that the
 * profile needs. Call it before any slow work. */
[[nodiscard]] struct error *pipeline_prepare(struct pipeline *pipeline);

/* Says whether any output is a text, Markdown or JSON report. */
bool pipeline_has_report(const struct pipeline *pipeline);

/* Shapes a freshly read or recorded profile. Shows the notes that it has collected, and how much
 * the filters left. shaping_apply() does the same without a word. */
[[nodiscard]] struct error *pipeline_shape(const struct pipeline *pipeline,
                                           struct profile *profile);

/* Shows the profile's notes. */
void pipeline_show_notes(const struct profile *profile);

/* Says how much filters left of `what`. */
void pipeline_show_left(const struct profile *profile, const char *what, uint64_t left,
                        uint64_t whole);

/* Writes one output, which need not be among the pipeline's own. Prints nothing. */
[[nodiscard]] struct error *pipeline_write_to(const struct pipeline *pipeline,
                                              const struct destination *destination,
                                              const struct profile *profile);

/* Writes every output, and pushes. One that fails does not stop the others. */
[[nodiscard]] struct error *pipeline_write(const struct pipeline *pipeline,
                                           const struct profile *profile);

/* All the stages, on the files that the operands name. Input with no samples is an error. */
[[nodiscard]] struct error *pipeline_convert(struct pipeline *pipeline);
