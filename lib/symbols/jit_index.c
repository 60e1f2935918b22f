/* Generated functions by address and time.
 *
 * A function is filed under its start, in a bucket of the smallest width that is at least its size.
 * So for each width, whatever holds an address is in that address's bucket or the one before. */
#include "lib/symbols/jit_index.h"

enum {
    NARROWEST = 8, /* as a power of two */
    WIDTH_STEP = 4
};

struct jit_entry {
    struct jit_function function;
    struct jit_birth birth;
    size_t order;
    struct jit_entry *older;
};

struct bucket_key {
    uint64_t width, number;
};

void jit_index_add(struct jit_index *index, struct jit_function function, struct jit_birth birth)
{
    if (!function.size || function.size > UINT32_MAX || !function.name.size)
        return;
    struct bucket_key key = {NARROWEST};
    while (function.size >> key.width)
        key.width += WIDTH_STEP;
    key.number = function.start >> key.width;
    index->widths |= UINT64_C(1) << key.width;
    uint32_t bucket = interner_add(&index->bucket_keys, KEY_OF(key));
    ARRAY_EXTEND(&index->buckets, bucket + 1);

    function.name = interner_key(&index->names, interner_add(&index->names, function.name));
    struct jit_entry *entry = arena_allocate(&index->arena, sizeof *entry);
    *entry =
        (struct jit_entry){function, birth, index->entries.count, index->buckets.items[bucket]};
    index->buckets.items[bucket] = entry;
    ARRAY_PUSH(&index->entries, entry);
}

/* Entries that could each be the answer, which is of use only if they agree on the name. */
struct suspects {
    const struct jit_entry *first;
    bool disagree;
};

static void suspect(struct suspects *suspects, const struct jit_entry *entry)
{
    const struct jit_entry *first = suspects->first;
    suspects->disagree |= first && first->function.name.data != entry->function.name.data;
    if (!first || entry->order < first->order)
        suspects->first = entry;
}

struct verdict {
    const struct jit_entry *last_before; /* of those surely there by the time */
    struct suspects around, after;
};

static void weigh_bucket(const struct jit_index *index, struct bucket_key key, uint64_t address,
                         uint64_t time, struct verdict *verdict)
{
    uint32_t bucket = interner_find(&index->bucket_keys, KEY_OF(key));
    for (const struct jit_entry *at = index->buckets.items[bucket]; at; at = at->older) {
        if (address - at->function.start >= at->function.size)
            continue;
        if (at->birth.latest > time) {
            suspect(at->birth.earliest > time ? &verdict->after : &verdict->around, at);
            continue;
        }
        if (!verdict->last_before || verdict->last_before->order < at->order)
            verdict->last_before = at;
        return;
    }
}

/* Code that ran at `time` had appeared by then, and so had all that was listed before it. That
 * dates the lines of a map, and rules out the functions that they replaced. */
static void witness(struct jit_index *index, const struct jit_entry *entry, uint64_t time)
{
    for (; index->witnessed <= entry->order; index->witnessed++) {
        struct jit_birth *birth = &index->entries.items[index->witnessed]->birth;
        birth->latest = MIN(birth->latest, time);
    }
}

static struct verdict weigh(const struct jit_index *index, uint64_t address, uint64_t time)
{
    struct verdict verdict = {0};
    for (uint64_t widths = index->widths; widths; widths &= widths - 1) {
        unsigned width = (unsigned)__builtin_ctzll(widths);
        for (unsigned back = 0; back < 2; back++)
            weigh_bucket(index, (struct bucket_key){width, (address >> width) - back}, address,
                         time, &verdict);
    }
    if (verdict.last_before)
        suspect(&verdict.around, verdict.last_before);
    return verdict;
}

static const struct jit_function *agreed(struct suspects suspects)
{
    return suspects.first && !suspects.disagree ? &suspects.first->function : nullptr;
}

const struct jit_function *jit_index_find(struct jit_index *index, uint64_t address, uint64_t time)
{
    struct verdict verdict = weigh(index, address, time);
    if (verdict.around.first && time)
        witness(index, verdict.around.first, time);
    /* A JVM lists its code only as it exits, long after the samples. */
    return agreed(verdict.around.first ? verdict.around : verdict.after);
}

const struct jit_function *jit_index_find_made_by(const struct jit_index *index, uint64_t address,
                                                  uint64_t time)
{
    return agreed(weigh(index, address, time).around);
}

void jit_index_deinit(struct jit_index *index)
{
    arena_deinit(&index->arena);
    ARRAY_FREE(&index->entries);
    interner_deinit(&index->names);
    interner_deinit(&index->bucket_keys);
    ARRAY_FREE(&index->buckets);
}
