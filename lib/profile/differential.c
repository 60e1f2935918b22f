/* Joining, scaling and parting the columns of a differential. */
#include "lib/profile/differential.h"

#include <math.h>

#include "lib/base/hash.h"
#include "lib/profile/copy.h"
#include "lib/profile/merge.h"
#include "lib/profile/transform.h"

enum {
    MOST_EXTRA_PLACES = 3,
    LEAST_WEIGHT = 100, /* keeps rounding below 1% of a stack */
};

static void add_to_side(struct profile *profile, enum side side, node_id node, struct tally tally)
{
    if (!tally_is_empty(tally))
        (side == SIDE_BEFORE ? profile_add_baseline : profile_add)(profile, node, tally);
}

static void swap_columns(struct profile *profile)
{
    ARRAY_EXTEND(&profile->baseline, profile->tree.nodes.count);
    for (size_t node = 0; node < profile->tree.nodes.count; node++) {
        struct tally self = profile->tree.nodes.items[node].self;
        profile->tree.nodes.items[node].self = profile->baseline.items[node];
        profile->baseline.items[node] = self;
    }
    struct tally total = profile->tree.total;
    profile->tree.total = profile->baseline_total;
    profile->baseline_total = total;
}

/* Taking the first run whole saves copying its names and nodes. */
static void adopt(struct profile *differential, enum side side, struct profile *run)
{
    struct profile empty = *differential;
    *differential = *run;
    *run = empty;
    run->notes = differential->notes;
    differential->notes = empty.notes;
    differential->facts.differential = true;
    ARRAY_FREE(&differential->timeline);
    if (side == SIDE_BEFORE)
        swap_columns(differential);
}

struct error *differential_add(struct profile *differential, enum side side, struct profile *run)
{
    if (!differential->facts.differential) {
        adopt(differential, side, run);
        return nullptr;
    }
    profile_rescale(differential, run->facts.scale);
    profile_rescale(run, differential->facts.scale);
    TRY(profile_check(run));
    node_id *nodes = profile_import_nodes(differential, run);
    for (size_t node = 0; node < run->tree.nodes.count; node++)
        add_to_side(differential, side, nodes[node], run->tree.nodes.items[node].self);
    free(nodes);
    return profile_check(differential);
}

static long double lightest_stack(const struct profile *profile, const long double *factors)
{
    long double lightest = INFINITY;
    for (node_id node = 0; node < profile->tree.nodes.count; node++) {
        uint64_t weights[SIDE_COUNT] = {profile_baseline(profile, node).weight,
                                        profile->tree.nodes.items[node].self.weight};
        for (enum side side = 0; side < SIDE_COUNT; side++)
            if (weights[side] && factors[side] != 1)
                lightest = MIN(lightest, weights[side] * factors[side]);
    }
    return lightest;
}

struct stack_end {
    uint64_t hash; /* of the names in the stack */
    node_id node;
};

typedef ARRAY(struct stack_end) stack_end_list;

/* A radix sort, a byte at a time: qsort() would take longer than all the rest of scaling. */
static void sort_by_hash(struct stack_end *ends, size_t count)
{
    struct stack_end *spare = memory_new(count, sizeof *spare), *from = ends, *to = spare;
    for (unsigned shift = 0; shift < 64; shift += 8) {
        size_t starts[UINT8_MAX + 2] = {0};
        for (size_t i = 0; i < count; i++)
            starts[(uint8_t)(from[i].hash >> shift) + 1]++;
        for (size_t byte = 1; byte <= UINT8_MAX; byte++)
            starts[byte] += starts[byte - 1];
        for (size_t i = 0; i < count; i++)
            to[starts[(uint8_t)(from[i].hash >> shift)]++] = from[i];
        struct stack_end *sorted = to;
        to = from;
        from = sorted; /* after an even number of passes, this is `ends` */
    }
    free(spare);
}

/* The order is arbitrary but, unlike that of node ids, the same however the tree was built. */
static stack_end_list stacks_in_fixed_order(const struct profile *profile)
{
    uint64_t *frames = memory_zeroed(interner_count(&profile->frames), sizeof *frames);
    for (frame_id id = 1; id < interner_count(&profile->frames); id++) {
        const struct frame *frame = profile_frame(profile, id);
        uint64_t parts[] = {hash_bytes(profile_string(profile, frame->name)),
                            hash_bytes(profile_string(profile, frame->file)), frame->line,
                            frame->kind};
        frames[id] = hash_bytes(KEY_OF(parts));
    }
    stack_end_list ends = {0};
    uint64_t *stacks = memory_zeroed(profile->tree.nodes.count, sizeof *stacks);
    for (node_id id = 0; id < profile->tree.nodes.count; id++) {
        const struct node *node = &profile->tree.nodes.items[id];
        uint64_t callers = stacks[node->parent];
        stacks[id] = ((callers ^ callers >> 29) + frames[node->label]) * 0x9e3779b97f4a7c15U;
        if (node->self.weight || profile_baseline(profile, id).weight)
            ARRAY_PUSH(&ends, (struct stack_end){stacks[id], id});
    }
    free(stacks);
    free(frames);
    sort_by_hash(ends.items, ends.count);
    return ends;
}

/* Rounds the running sum rather than each weight, so that the total does not drift. */
struct rounder {
    long double factor;
    uint64_t taken, given;
};

static void round_next(struct rounder *rounder, uint64_t *weight)
{
    if (*weight == 0)
        return;
    rounder->taken += *weight;
    *weight = (uint64_t)rintl(rounder->taken * rounder->factor) - rounder->given;
    rounder->given += *weight;
}

static void multiply(struct profile *profile, const long double *factors)
{
    struct rounder before = {factors[SIDE_BEFORE]}, after = {factors[SIDE_AFTER]};
    stack_end_list ends = stacks_in_fixed_order(profile);
    for (size_t i = 0; i < ends.count; i++) {
        node_id node = ends.items[i].node;
        if (node < profile->baseline.count)
            round_next(&before, &profile->baseline.items[node].weight);
        round_next(&after, &profile->tree.nodes.items[node].self.weight);
    }
    profile->baseline_total.weight = before.given;
    profile->tree.total.weight = after.given;
    ARRAY_FREE(&ends);
}

struct error *differential_resize(struct profile *differential,
                                  const long double totals[SIDE_COUNT])
{
    uint64_t sums[SIDE_COUNT] = {differential->baseline_total.weight,
                                 differential->tree.total.weight};
    long double factors[SIDE_COUNT], largest = MAX(totals[SIDE_BEFORE], totals[SIDE_AFTER]);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        factors[side] = sums[side] ? totals[side] / sums[side] : 1;
    if (factors[SIDE_BEFORE] == 1 && factors[SIDE_AFTER] == 1)
        return nullptr;
    if (largest >= 0x1p64L)
        return error_new("the scaled weights pass the limit of 2^64 - 1");

    long double lightest = lightest_stack(differential, factors), boost = 1;
    for (int places = 0; places < MOST_EXTRA_PLACES; places++) {
        if (lightest * boost >= LEAST_WEIGHT || largest * boost * 10 >= 0x1p63L)
            break;
        boost *= 10;
        differential->facts.scale++;
    }
    for (enum side side = 0; side < SIDE_COUNT; side++)
        factors[side] *= boost;
    multiply(differential, factors);
    return nullptr;
}

void differential_average_samples(struct profile *differential)
{
    struct facts *facts = &differential->facts;
    if (facts->runs == 0 || facts->baseline_runs == 0)
        return;
    long double totals[SIDE_COUNT] = {
        (long double)differential->baseline_total.weight / facts->baseline_runs,
        (long double)differential->tree.total.weight / facts->runs,
    };
    struct error *error = differential_resize(differential, totals);
    differential->tree.too_heavy |= error != nullptr;
    error_free(error);
    long double filtered = facts->quality[QUALITY_FILTERED] * powl(10, facts->scale) / facts->runs;
    facts->quality[QUALITY_FILTERED] = (uint64_t)fminl(roundl(filtered), UINT64_MAX);
}

void differential_extract(struct profile *plain, const struct profile *differential, enum side side)
{
    profile_copy(plain, differential);
    if (side == SIDE_BEFORE)
        swap_columns(plain);
    ARRAY_FREE(&plain->baseline);
    ARRAY_FREE(&plain->timeline);
    plain->baseline_total = (struct tally){0};
    plain->facts.differential = false;
    profile_prune(plain);
}
