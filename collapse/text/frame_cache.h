/* The frames that a piece of text stood for when it was last parsed. A cache forgets everything
 * when it gets large, since addresses need never repeat. All zeroes is an empty one. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/base/hash.h"
#include "lib/profile/names.h"

/* Valid until the next frame_cache_add(). */
struct cached_frames {
    uint32_t key_size, count;
    frame_id frames[]; /* outermost first; the key follows them */
};

struct frame_cache {
    struct id_table index; /* an id is one more than a place in `words` */
    ARRAY(uint32_t) words;
};

/* `hash` is hash_bytes() of the key. Returns NULL if the key is not there. */
static inline const struct cached_frames *frame_cache_find(const struct frame_cache *cache,
                                                           struct slice key, uint32_t hash)
{
    ID_TABLE_CANDIDATES (slot, &cache->index, hash) {
        const struct cached_frames *entry = (const void *)(cache->words.items + slot->id - 1);
        if (slot->hash == hash &&
            slice_equal(
                key, (struct slice){(const char *)(entry->frames + entry->count), entry->key_size}))
            return entry;
    }
    return NULL;
}

const struct cached_frames *frame_cache_add(struct frame_cache *cache, struct slice key,
                                            uint32_t hash, const frame_id *frames, size_t count);

void frame_cache_deinit(struct frame_cache *cache);
