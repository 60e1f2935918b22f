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
    for (function_id id = (function_id)table->functions.count - 1;
         id && slice_equal(table->functions.items[id].label, entry->label); id--)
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

/* `accounts` says, by node, what the stacks through it count towards; 0 is nothing. Returns the sum
 * of each of the `count` accounts, in an array that the caller frees. A node counts only if none of
 * its callers has counted towards the same account. */
static struct tally *sum_once(const struct function_table *table, const uint32_t *accounts,
                              size_t count)
{
    const struct node *nodes = table->profile->tree.nodes.items;
    struct tally *sums = memory_zeroed(count, sizeof *sums);
    uint32_t *on_stack = memory_zeroed(count, sizeof *on_stack);
    for (node_id node = nodes[NODE_ROOT].first_child; node != NODE_ROOT;) {
        uint32_t account = accounts[node];
        if (account && on_stack[account]++ == 0)
            tally_add(&sums[account], table->node_totals[node]);

        node_id next = nodes[node].first_child;
        for (; !next && node != NODE_ROOT; node = nodes[node].parent) {
            on_stack[accounts[node]] -= accounts[node] != 0;
            next = nodes[node].next_sibling;
        }
        node = next;
    }
    free(on_stack);
    return sums;
}

void function_table_init(struct function_table *table, const struct profile *profile, bool by_line)
{
    *table = (struct function_table){
        .profile = profile,
        .node_totals = memory_zeroed(profile->tree.nodes.count, sizeof(struct tally)),
    };
    catalog_init(&table->catalog, profile, SAME_FUNCTION, (struct label_style){.lines = by_line});
    list_functions(table);

    function_id *by_node = memory_new(profile->tree.nodes.count, sizeof *by_node);
    for (node_id id = (node_id)profile->tree.nodes.count; id-- > 0;) {
        by_node[id] = function_at(table, id);
        const struct node *node = &profile->tree.nodes.items[id];
        tally_add(&table->functions.items[by_node[id]].self, node->self);
        tally_add(&table->node_totals[id], node->self);
        if (id != NODE_ROOT)
            tally_add(&table->node_totals[node->parent], table->node_totals[id]);
    }
    struct tally *totals = sum_once(table, by_node, table->functions.count);
    for (size_t id = 0; id < table->functions.count; id++)
        table->functions.items[id].total = totals[id];
    free(totals);
    free(by_node);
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

static function_ranking rank_by(const struct function_table *table, bool self)
{
    function_ranking ranking = {0};
    for (function_id id = 1; id < table->functions.count; id++) {
        const struct function *function = &table->functions.items[id];
        struct tally tally = self ? function->self : function->total;
        if (tally.weight)
            ARRAY_PUSH(&ranking, (struct ranked_function){id, tally});
    }
    ARRAY_SORT(&ranking, compare_ranked);
    return ranking;
}

function_ranking functions_by_self(const struct function_table *table)
{
    return rank_by(table, true);
}

function_ranking functions_by_total(const struct function_table *table)
{
    return rank_by(table, false);
}

struct call {
    function_id caller, callee;
};

/* Numbers the distinct calls to and from the subjects. Returns each node's number, or 0. */
static uint32_t *number_calls(const struct function_table *table, const bool *subjects,
                              struct interner *numbers)
{
    const struct call_tree *tree = &table->profile->tree;
    uint32_t *by_node = memory_zeroed(tree->nodes.count, sizeof *by_node);
    for (node_id id = 1; id < tree->nodes.count; id++) {
        struct call call = {function_at(table, tree->nodes.items[id].parent),
                            function_at(table, id)};
        if ((subjects[call.caller] || subjects[call.callee]) && call.caller && call.callee)
            by_node[id] = interner_add(numbers, KEY_OF(call));
    }
    return by_node;
}

struct function_calls *function_calls_new(const struct function_table *table, const bool *subjects)
{
    struct interner numbers = {0};
    uint32_t *by_node = number_calls(table, subjects, &numbers);
    struct tally *sums = sum_once(table, by_node, interner_count(&numbers));

    struct function_calls *calls = memory_zeroed(table->functions.count, sizeof *calls);
    for (uint32_t number = 1; number < interner_count(&numbers); number++) {
        const struct call *call = (const void *)interner_key(&numbers, number).data;
        struct tally sum = sums[number];
        if (sum.weight && subjects[call->callee])
            ARRAY_PUSH(&calls[call->callee].callers, (struct ranked_function){call->caller, sum});
        if (sum.weight && subjects[call->caller])
            ARRAY_PUSH(&calls[call->caller].callees, (struct ranked_function){call->callee, sum});
    }
    for (size_t id = 0; id < table->functions.count; id++) {
        ARRAY_SORT(&calls[id].callers, compare_ranked);
        ARRAY_SORT(&calls[id].callees, compare_ranked);
    }
    free(sums);
    free(by_node);
    interner_deinit(&numbers);
    return calls;
}

void function_calls_free(const struct function_table *table, struct function_calls *calls)
{
    for (size_t id = 0; calls && id < table->functions.count; id++) {
        ARRAY_FREE(&calls[id].callers);
        ARRAY_FREE(&calls[id].callees);
    }
    free(calls);
}
