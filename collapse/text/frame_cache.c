/* Storing parsed frames beside their text, so that one memory fetch finds both. */
#include "collapse/text/frame_cache.h"

enum {
    MOST_WORDS = (16 << 20) / sizeof(uint32_t)
};

const struct cached_frames *frame_cache_add(struct frame_cache *cache, struct slice key,
                                            uint32_t hash, const frame_id *frames, size_t count)
{
    size_t bytes = sizeof(struct cached_frames) + count * sizeof *frames + key.size;
    size_t words = (bytes + sizeof(uint32_t) - 1) / sizeof(uint32_t);
    if (cache->words.count + words > MOST_WORDS) {
        cache->words.count = 0;
        id_table_deinit(&cache->index);
    }
    ARRAY_RESERVE(&cache->words, cache->words.count + words);
    struct cached_frames *entry = (void *)(cache->words.items + cache->words.count);
    entry->key_size = (uint32_t)key.size;
    entry->count = (uint32_t)count;
    memcpy(entry->frames, frames, count * sizeof *frames);
    memcpy(entry->frames + count, key.data, key.size);
    id_table_add(&cache->index, hash, (uint32_t)cache->words.count + 1);
    cache->words.count += words;
    return entry;
}

void frame_cache_deinit(struct frame_cache *cache)
{
    id_table_deinit(&cache->index);
    ARRAY_FREE(&cache->words);
}
