/* Summing a call tree by function. */
#include "lib/profile/functions.h"

static bool same_code(const struct profile *profile, frame_id left, frame_id right)
{
    const struct frame *a = profile_frame(profile, left), *b = profile_frame(profile, right);
    /* perf script's text does not say which module holds an inlined copy. */
    if (b->kind == FRAME_INLINED && !b->module)
        return true;
    return profile_module(profile, a->module)->path == profile_module(profile, b->module)->path &&
           (a->kind == FRAME_KERNEL) == (b->kind == FRAME_KERNEL);
}

/* Entries come in the order of their labels, so only the last few functions can be the same. */
static function_id add_function(struct function_table *table, const struct catalog_entry *entry)
{
    if (profile_frame(table->profile, entry->frame)->kind == FRAME_THREAD)
        return 0;
    function_id id = (function_id)table->functions.count;
    while (--id && slice_equal(table->functions.items[id].label, entry->label))
        if (same_code(table->profile, table->functions.items[id].frame, entry->frame))
            return id;
    ARRAY_PUSH(&table->functions, (struct function){entry->label, entry->frame});
    return (function_id)table->functions.count - 1;
}

static void list_functions(struct function_table *table)
{
    const struct catalog *catalog = &table->catalog;
    function_id *by_entry = memory_zeroed(catalog->entries.count, sizeof *by_entry);
    ARRAY_PUSH(&table->functions, (struct function){.label = SLICE("")});
    for (size_t entry = 1; entry < catalog->entries.count; entry++)
        by_entry[entry] = add_function(table, &catalog->entries.items[entry]);

    frame_id count = interner_count(&table->profile->frames);
    table->function_of = memory_new(count, sizeof *table->function_of);
    for (frame_id frame = 0; frame < count; frame++)
        table->function_of[frame] = by_entry[catalog->entry_of[frame]];
    free(by_entry);
}

static function_id function_at(const struct function_table *table, node_id node)
{
    return table->function_of[table->profile->tree.nodes.items[node].label];
}

/* Returns the function that the stacks through `node` count towards, or 0. */
typedef function_id node_creditor(const struct function_table *table, node_id node,
                                  function_id subject);

/* Returns each function's sum, in an array that the caller frees. A node counts only if none of its
 * callers has counted towards the same function. */
static struct tally *sum_once(const struct function_table *table, node_creditor *creditor,
                              function_id subject)
{
    const struct node *nodes = table->profile->tree.nodes.items;
    struct tally *sums = memory_zeroed(table->functions.count, sizeof *sums);
    uint32_t *on_stack = memory_zeroed(table->functions.count, sizeof *on_stack);
    for (node_id node = nodes[NODE_ROOT].first_child; node != NODE_ROOT;) {
        function_id function = creditor(table, node, subject);
        if (on_stack[function]++ == 0 && function)
            tally_add(&sums[function], table->node_totals[node]);

        node_id next = nodes[node].first_child;
        for (; !next && node != NODE_ROOT; node = nodes[node].parent) {
            on_stack[creditor(table, node, subject)]--;
            next = nodes[node].next_sibling;
        }
        node = next;
    }
    free(on_stack);
    return sums;
}

static function_id credit_itself(const struct function_table *table, node_id node,
                                 [[maybe_unused]] function_id subject)
{
    return function_at(table, node);
}

static function_id credit_caller(const struct function_table *table, node_id node,
                                 function_id callee)
{
    node_id parent = table->profile->tree.nodes.items[node].parent;
    return function_at(table, node) == callee ? function_at(table, parent) : 0;
}

static function_id credit_callee(const struct function_table *table, node_id node,
                                 function_id caller)
{
    node_id parent = table->profile->tree.nodes.items[node].parent;
    return function_at(table, parent) == caller ? function_at(table, node) : 0;
}

void function_table_init(struct function_table *table, const struct profile *profile, bool by_line)
{
    *table = (struct function_table){
        .profile = profile,
        .node_totals = memory_zeroed(profile->tree.nodes.count, sizeof(struct tally)),
    };
    catalog_init(&table->catalog, profile, SAME_FUNCTION, (struct label_style){.lines = by_line});
    list_functions(table);

    for (node_id id = (node_id)profile->tree.nodes.count; id-- > 0;) {
        const struct node *node = &profile->tree.nodes.items[id];
        tally_add(&table->functions.items[function_at(table, id)].self, node->self);
        tally_add(&table->node_totals[id], node->self);
        if (id != NODE_ROOT)
            tally_add(&table->node_totals[node->parent], table->node_totals[id]);
    }
    struct tally *totals = sum_once(table, credit_itself, 0);
    for (size_t id = 0; id < table->functions.count; id++)
        table->functions.items[id].total = totals[id];
    free(totals);
}

void function_table_deinit(struct function_table *table)
{
    ARRAY_FREE(&table->functions);
    free(table->function_of);
    free(table->node_totals);
    catalog_deinit(&table->catalog);
}

static int compare_ranked(const void *left, const void *right)
{
    const struct ranked_function *a = left, *b = right;
    return COMPARE(b->tally.weight, a->tally.weight) ?: COMPARE(a->function, b->function);
}

/* Frees `tallies`, which has one for each function. */
static function_ranking rank(const struct function_table *table, struct tally *tallies)
{
    function_ranking ranking = {0};
    for (function_id id = 1; id < table->functions.count; id++)
        if (tallies[id].weight)
            ARRAY_PUSH(&ranking, (struct ranked_function){id, tallies[id]});
    ARRAY_SORT(&ranking, compare_ranked);
    free(tallies);
    return ranking;
}

static function_ranking rank_by(const struct function_table *table, bool self)
{
    struct tally *tallies = memory_new(table->functions.count, sizeof *tallies);
    for (size_t id = 0; id < table->functions.count; id++)
        tallies[id] = self ? table->functions.items[id].self : table->functions.items[id].total;
    return rank(table, tallies);
}

function_ranking functions_by_self(const struct function_table *table)
{
    return rank_by(table, true);
}

function_ranking functions_by_total(const struct function_table *table)
{
    return rank_by(table, false);
}

function_ranking function_callers(const struct function_table *table, function_id function)
{
    return rank(table, sum_once(table, credit_caller, function));
}

function_ranking function_callees(const struct function_table *table, function_id function)
{
    return rank(table, sum_once(table, credit_callee, function));
}
