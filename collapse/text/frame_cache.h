/* The frames that a piece of text stood for when it was last parsed. A cache forgets everything
 * when it gets large, since addresses need never repeat. All zeroes is an empty one. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/base/hash.h"
#include "lib/profile/names.h"

/* The text on either side of a frame's offset, which says nothing about the function. */
struct frame_key {
    struct slice head, tail;
    uint32_t hash;
};

static inline struct frame_key frame_key_of(struct slice head, struct slice tail)
{
    return (struct frame_key){head, tail, hash_bytes(head) + 3 * hash_bytes(tail)};
}

static inline struct frame_key frame_key_of_text(struct slice text)
{
    return (struct frame_key){text, SLICE(""), hash_bytes(text)};
}

/* Valid until the next frame_cache_add(). */
struct cached_frames {
    uint32_t head_size, tail_size, count;
    frame_id frames[]; /* outermost first; the key's text follows them */
};

struct frame_cache {
    struct id_table index; /* an id is one more than a place in `words` */
    ARRAY(uint32_t) words;
};

/* A search waits for memory twice: for the slot, and then for the entry. Taking several keys
 * through each of these calls in turn overlaps their waits. */
static inline void frame_cache_fetch_slot(const struct frame_cache *cache, uint32_t hash)
{
    __builtin_prefetch(id_table_slot(&cache->index, hash));
}

static inline void frame_cache_fetch_entry(const struct frame_cache *cache, uint32_t hash)
{
    const struct id_slot *slot = id_table_slot(&cache->index, hash);
    if (!slot)
        return;
    const char *entry = (const char *)(cache->words.items + slot->id);
    __builtin_prefetch(entry);
    __builtin_prefetch(entry + CACHE_LINE);
}

/* Returns nullptr if the key is not there. */
static inline const struct cached_frames *frame_cache_find(const struct frame_cache *cache,
                                                           struct frame_key key)
{
    ID_TABLE_CANDIDATES (slot, &cache->index, key.hash) {
        if (slot->hash != key.hash)
            continue;
        const struct cached_frames *entry = (const void *)(cache->words.items + slot->id - 1);
        struct slice head = {(const char *)(entry->frames + entry->count), entry->head_size};
        if (slice_equal(key.head, head) &&
            slice_equal(key.tail, (struct slice){slice_end(head), entry->tail_size}))
            return entry;
    }
    return nullptr;
}

const struct cached_frames *frame_cache_add(struct frame_cache *cache, struct frame_key key,
                                            const frame_id *frames, size_t count);

/* Says whether any key has this hash. */
bool frame_cache_has_hash(const struct frame_cache *cache, uint32_t hash);

void frame_cache_deinit(struct frame_cache *cache);
