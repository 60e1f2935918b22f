/* A flame graph on the screen, root at the top: its layout, selection and zoom. */
#pragma once

#include "render/terminal/canvas.h"
#include "render/terminal/graph.h"
#include "render/terminal/keys.h"

/* The rows of the canvas that a view may draw on. */
struct area {
    int top, height;
};

/* A node that is at least one column wide. */
struct flame_box {
    node_id node;
    int depth, left, width;
    int narrow_left, narrow_width; /* the place, a row below, of the callees that have no box */
    double start;                  /* `left` before rounding */
};

struct flame {
    struct graph graph;
    const struct glossary *glossary;
    node_id selected, zoomed;
    bool widest_first;         /* otherwise siblings are in the order of their names */
    bool matches_are_outdated; /* the search has changed */
    int scroll;                /* the depth of the top row */

    /* From flame_lay_out(): */
    int width, height;
    ARRAY(struct flame_box) boxes; /* by depth, then from left to right */
};

void flame_init(struct flame *flame, const struct glossary *glossary);
void flame_deinit(struct flame *flame);

/* Call it after any change, and before the calls below. It keeps the selection in sight. */
void flame_lay_out(struct flame *flame, int width, int height);

/* The box of `node`, or of its nearest caller that has one. */
const struct flame_box *flame_box_of(const struct flame *flame, node_id node);

/* A click's row counts from the top of the area. */
void flame_handle(struct flame *flame, struct event event);

/* Selects the next match, widest first, or the previous one. It goes round at the ends, and zooms
 * as far as it must. Returns false if there is none. */
bool flame_find_match(struct flame *flame, bool backwards);

void flame_draw(const struct flame *flame, struct canvas *canvas, struct area area);

/* Writes a term's label, shortened to fit. */
void pen_write_term(struct pen pen, struct style style, const struct term *term);
