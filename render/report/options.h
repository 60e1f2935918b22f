/* What the user can choose about a text, Markdown or JSON report. All zeroes gives the defaults. */
#pragma once

#include "lib/base/compiler.h"

struct report_options {
    unsigned top;            /* the most rows in a list */
    struct pattern *callers; /* show the callers and callees of the functions that match */
    bool stacks;             /* list every stack of every thread */

    /* The runs behind a differential. Without it, each column is taken for one run. */
    const struct comparison *comparison;
};

/* The rows in a list that people read, or in one that has no natural end. */
static inline size_t report_rows(const struct report_options *options)
{
    return options->top ?: 15;
}
