/* What a report says about one profile, worked out once for all of its formats. */
#pragma once

#include "lib/profile/functions.h"
#include "lib/profile/outline.h"
#include "render/writer.h"

struct listed_stack {
    uint32_t row;    /* of its leaf, in the outline; follow `parent` to its callers */
    uint32_t thread; /* its place in `threads` */
    struct tally tally;
};

struct listed_thread {
    frame_id frame; /* 0 for the stacks that have no thread */
    uint32_t row;
    struct tally tally;
};

/* Both lists have the heaviest first. Stacks are grouped by thread if threads are kept apart. */
struct stack_list {
    struct catalog catalog;
    struct outline outline;
    ARRAY(struct listed_thread) threads;
    ARRAY(struct listed_stack) stacks;
};

static inline const struct catalog_entry *stack_list_entry(const struct stack_list *list,
                                                           uint32_t row)
{
    return &list->catalog.entries.items[list->outline.rows[row].entry];
}

/* It must not move. */
struct summary {
    const struct profile *profile; /* what the rest refers to, which may be `copy` */
    struct profile copy;
    const struct report_options *options;

    struct function_table table;
    function_ranking by_self, by_total;
    function_ranking matches;     /* of --callers, by total */
    struct function_calls *calls; /* of the matches that are shown */
    struct stack_list merged;     /* with threads of one name as one */
    struct stack_list apart;      /* only with --stacks */
};

/* Call summary_deinit() whether or not this works. */
[[nodiscard]] struct error *summary_init(struct summary *summary, const struct profile *profile,
                                         const struct render_options *options);
void summary_deinit(struct summary *summary);

/* Says whether a function's self `samples` are its calls. */
static inline bool summary_counts_calls(const struct summary *summary)
{
    return summary->profile->facts.spans && summary->profile->facts.has_samples;
}

/* The path of a function's module, "[kernel]", or nothing. */
struct slice summary_module(const struct summary *summary, function_id function);
