/* Headings, sentences and tables, as plain text or as GitHub's Markdown. Whatever is given stays
 * text: neither a terminal nor a Markdown renderer obeys any of it.
 *
 * Words go to the open table cell if there is one, and otherwise to the current line. */
#pragma once

#include "lib/base/output.h"
#include "lib/profile/profile.h"

enum page_style {
    PAGE_TEXT,
    PAGE_MARKDOWN,
};

struct page_column {
    const char *title; /* nullptr leaves the column out */
    bool is_words;     /* aligned left, where figures are aligned right */
};

struct page {
    enum page_style style;
    const struct profile *profile; /* whose unit weights are in */
    struct output *output;
    bool is_blank;

    const struct page_column *columns; /* nullptr outside a table */
    size_t column_count;
    ARRAY(size_t) cell_starts; /* in `cells` */
    struct buffer cells, scratch;
};

void page_init(struct page *page, enum page_style style, const struct profile *profile,
               struct output *output);
void page_deinit(struct page *page);

/* Each starts a line, which page_end_line() ends. They return `page`, for the call that goes on. */
struct page *page_heading(struct page *page);
struct page *page_paragraph(struct page *page);
struct page *page_fact(struct page *page, const char *label); /* an item of a list */
struct page *page_item(struct page *page);                    /* the same, with no label */
void page_end_line(struct page *page);

/* Cells fill the rows from left to right, those of columns that are left out included. */
void page_open_table(struct page *page, const struct page_column *columns, size_t count);
struct page *page_cell(struct page *page);
void page_close_table(struct page *page);

PRINTF_LIKE(2) void page_say(struct page *page, const char *format, ...);
void page_count(struct page *page, uint64_t count, const char *singular); /* which may be nullptr */
void page_share(struct page *page, uint64_t part, uint64_t whole);
void page_weight(struct page *page, uint64_t weight);
void page_time(struct page *page, uint64_t nanoseconds);

/* The name of a function, file or program. */
void page_name(struct page *page, struct slice name);

/* The same, shortened as in a flame graph if it is wider than `columns`. */
void page_short_name(struct page *page, struct slice name, size_t columns);
