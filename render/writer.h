/* A profile into bytes. Each output format has one writer, listed in writers.c. */
#pragma once

#include "lib/base/output.h"
#include "lib/profile/catalog.h"
#include "render/report/options.h"
#include "render/svg/options.h"

struct render_options {
    unsigned threads; /* at least 1 */
    struct label_style labels;
    struct svg_options svg;
    struct report_options report;
};

struct writer {
    const char *name;   /* for --format */
    const char *suffix; /* of the file names that choose it */

    /* Turns on the detail that readers must keep for this format. May be nullptr. */
    void (*require)(const struct render_options *options, struct profile_detail *detail);

    /* Write errors are left in `output` for the caller's output_commit(). */
    struct error *(*write)(const struct profile *profile, const struct render_options *options,
                           struct output *output);

    bool is_report; /* it follows the report options */
};

/* Ends with nullptr. */
extern const struct writer *const writers[];

/* Return nullptr if there is no such writer. */
const struct writer *writer_named(const char *name);
const struct writer *writer_for_path(const char *path);
