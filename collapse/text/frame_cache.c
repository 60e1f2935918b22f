/* Storing parsed frames beside their text, so that one memory fetch finds both. */
#include "collapse/text/frame_cache.h"

enum {
    MOST_WORDS = (16 << 20) / sizeof(uint32_t)
};

const struct cached_frames *frame_cache_add(struct frame_cache *cache, struct frame_key key,
                                            const frame_id *frames, size_t count)
{
    size_t frame_bytes = count * sizeof(frame_id);
    size_t bytes = sizeof(struct cached_frames) + frame_bytes + key.head.size + key.tail.size;
    size_t words = (bytes + sizeof(uint32_t) - 1) / sizeof(uint32_t);
    if (cache->words.count + words > MOST_WORDS) {
        cache->words.count = 0;
        id_table_deinit(&cache->index);
    }
    ARRAY_RESERVE(&cache->words, cache->words.count + words);
    struct cached_frames *entry = (void *)(cache->words.items + cache->words.count);
    *entry =
        (struct cached_frames){(uint32_t)key.head.size, (uint32_t)key.tail.size, (uint32_t)count};
    char *text = (char *)(entry->frames + entry->count);
    memcpy(entry->frames, frames, frame_bytes);
    memcpy(text, key.head.data, key.head.size);
    memcpy(text + key.head.size, key.tail.data, key.tail.size);
    id_table_add(&cache->index, key.hash, (uint32_t)cache->words.count + 1);
    cache->words.count += words;
    return entry;
}

bool frame_cache_has_hash(const struct frame_cache *cache, uint32_t hash)
{
    ID_TABLE_CANDIDATES (slot, &cache->index, hash)
        if (slot->hash == hash)
            return true;
    return false;
}

void frame_cache_deinit(struct frame_cache *cache)
{
    id_table_deinit(&cache->index);
    ARRAY_FREE(&cache->words);
}
