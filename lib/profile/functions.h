/* What each function in a profile costs, and who calls it.
 *
 * A stack counts once towards a function, and once towards a call, however often recursion repeats
 * them in it. A function's inlined and out-of-line copies are one function; threads are none. The
 * profile must not be reversed, and of a differential only the "after" is counted. */
#pragma once

#include "lib/profile/catalog.h"

typedef uint32_t function_id; /* 0 is none */

struct function {
    struct slice label; /* followed by a NUL */
    frame_id frame;     /* one of its frames, for its name, module and kind */
    struct tally self;  /* of the stacks that end in it */
    struct tally total; /* of the stacks that hold it */
};

/* It borrows from the profile, which must not change meanwhile. */
struct function_table {
    const struct profile *profile;
    ARRAY(struct function) functions; /* by id, which is in the order of their labels */
    function_id *function_of;         /* by frame id */
    struct tally *node_totals;        /* by node id: with all its descendants */
    struct catalog catalog;
};

/* With `by_line`, each source line of a function counts as a function of its own. */
void function_table_init(struct function_table *table, const struct profile *profile, bool by_line);
void function_table_deinit(struct function_table *table);

/* Functions with a weight each, heaviest first, and in the order of their ids among equals. Those
 * with no weight are left out. Release it with ARRAY_FREE(). */
struct ranked_function {
    function_id function;
    struct tally tally;
};

typedef ARRAY(struct ranked_function) function_ranking;

function_ranking functions_by_self(const struct function_table *table);
function_ranking functions_by_total(const struct function_table *table);

/* The weight is that of the stacks in which the one calls the other directly. */
struct function_calls {
    function_ranking callers, callees;
};

/* Returns an array by function id, filled in for those that `subjects`, by function id, chooses.
 * It takes one walk of the tree, however many they are. */
struct function_calls *function_calls_new(const struct function_table *table, const bool *subjects);

/* Takes nullptr too. */
void function_calls_free(const struct function_table *table, struct function_calls *calls);
