/* The two reports, each for people and for programs. writers.c chooses among them. */
#pragma once

#include "lib/profile/comparison.h"
#include "render/json.h"
#include "render/report/page.h"
#include "render/report/summary.h"

enum {
    JSON_REPORT_VERSION = 1, /* goes up when a field changes its meaning or goes away */
    NAME_COLUMNS = 100,      /* longer names are shortened in tables */
};

void summary_to_page(const struct summary *summary, struct page *page);
void summary_to_json(const struct summary *summary, struct json *json);

void comparison_to_page(const struct comparison *comparison, const struct report_options *options,
                        struct page *page);
void comparison_to_json(const struct comparison *comparison, const struct report_options *options,
                        struct json *json);

/* Adds the fields that say what a profile measured to the open object. */
void facts_to_json(const struct profile *profile, struct json *json);

/* One sentence on how a comparison did against its limit, naming the functions responsible. */
void gate_to_page(const struct comparison *comparison, struct page *page);
