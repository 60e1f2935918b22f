/* A list of functions with their weights: all of them, or the callers and callees of one. Like a
 * graph, it is kept up to date by counting batches in and out. */
#pragma once

#include "render/terminal/flame.h"
#include "render/terminal/history.h"

/* What is summed for each function. */
enum measure {
    MEASURE_TOTAL,
    MEASURE_SELF,
    MEASURE_CALLS_SUBJECT,     /* the stacks in which it calls the subject */
    MEASURE_CALLED_BY_SUBJECT, /* the stacks in which the subject calls it */
    MEASURE_COUNT,
};

struct figures {
    uint64_t of[MEASURE_COUNT][SIDE_COUNT];
};

struct table_row {
    term_id function;     /* 0 in a heading */
    enum measure measure; /* the one that the row is ranked by */
    uint64_t rank;
    const struct glossary *glossary; /* qsort passes no context */
};

struct table {
    struct glossary *glossary;
    bool shows_calls;
    term_id subject;    /* whose calls those are */
    enum measure order; /* of a table of all functions */
    bool differential;
    ARRAY(struct figures) figures; /* by term */
    uint64_t whole;                /* the weight that shares are of */

    /* The selection stays at the top until it is moved, and then follows its function. */
    struct table_row selected;
    bool is_sorted;

    /* From table_lay_out(): */
    ARRAY(struct table_row) rows;
    int cursor, scroll, height;
    bool nothing_matches; /* so the search filters nothing */
};

void table_deinit(struct table *table);

void table_count(struct table *table, struct batch *batch, sign direction);

/* Makes every weight 0. */
void table_clear(struct table *table);

/* Call it after any change, and before the calls below. Clear `is_sorted` when the search or the
 * order changes. */
void table_lay_out(struct table *table, int height);

/* Returns 0 if the table is empty. */
term_id table_selection(const struct table *table);

/* A click's row counts from the top of the area. Returns whether the selected row was chosen, by
 * Enter or a second click. */
bool table_handle(struct table *table, struct event event);

/* `profile` gives the unit. */
void table_draw(const struct table *table, const struct profile *profile, struct canvas *canvas,
                struct area area);

/* "+12.5%", "-3%", "new", "gone" or "same". */
void table_add_change(struct buffer *out, uint64_t before, uint64_t after);
