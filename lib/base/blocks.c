/* Cutting text into blocks.
 *
 * Only one thread at a time can decide where a block ends. For a file it reads just the block's
 * tail to do so, and copies the rest once the next thread is under way. */
#include "lib/base/blocks.h"

#include <inttypes.h>

enum {
    TAIL_SHARE = 16 /* the tail is this fraction of a block */
};

/* A part of a block's storage that is still to be read. */
struct gap {
    size_t start, size;
    uint64_t position;
};

void blocks_init(struct block_source *source)
{
    pthread_mutex_init(&source->lock, nullptr);
    source->carried = (struct buffer){0};
    source->offset = 0;
    source->ended = false;
}

void blocks_deinit(struct block_source *source)
{
    pthread_mutex_destroy(&source->lock);
    buffer_deinit(&source->carried);
}

static struct error *fill_gap(const struct block_source *source, struct block *block,
                              struct gap *gap)
{
    size_t size = gap->size;
    gap->size = 0;
    return input_read_at(source->input, block->storage.data + gap->start, size, gap->position);
}

static struct error *read_more(struct block_source *source, struct buffer *storage, size_t size)
{
    size_t got;
    TRY(input_read(source->input, buffer_room(storage, size), size, &got));
    storage->size += got;
    source->ended = got < size;
    return nullptr;
}

/* `text` starts at the source's offset. */
static struct error *check_lines(const struct block_source *source, struct slice text,
                                 size_t most_lines)
{
    const char *start = text.data;
    for (size_t count = 1; text.size; count++) {
        struct slice line = slice_split(&text, '\n');
        if (line.size > LONGEST_LINE)
            return error_new("the line at byte %" PRIu64 " passes the limit of 16 MiB",
                             source->offset + (uint64_t)(line.data - start));
        if (count > most_lines)
            return error_new("the stack at byte %" PRIu64 " passes the limit of 65,535 frames",
                             source->offset);
    }
    return nullptr;
}

/* Reads until the storage holds a whole record, and sets `*end` to where the last one ends. */
static struct error *read_records(struct block_source *source, struct block *block, struct gap *gap,
                                  size_t *end)
{
    struct buffer *storage = &block->storage;
    size_t tail = source->block_size / TAIL_SHARE + 1;
    buffer_room(storage, source->block_size + 1);
    if (input_defer(source->input, source->block_size - tail, &gap->position)) {
        *gap = (struct gap){storage->size, source->block_size - tail, gap->position};
        storage->size += gap->size;
    }
    size_t known = gap->size ? storage->size : 0;
    TRY(read_more(source, storage, source->block_size - gap->size));

    while (!source->ended) {
        *end = source->last_boundary(source->context, slice_skip(buffer_slice(storage), known));
        if (*end) {
            *end += known;
            return nullptr;
        }
        if (gap->size) {
            TRY(fill_gap(source, block, gap));
            known = 0;
        } else {
            TRY(check_lines(source, buffer_slice(storage), source->most_lines));
            TRY(read_more(source, storage, storage->size));
        }
    }
    *end = storage->size;
    return nullptr;
}

static struct error *cut_block(struct block_source *source, struct block *block, struct gap *gap)
{
    struct buffer *storage = &block->storage;
    storage->size = 0;
    buffer_add(storage, buffer_slice(&source->carried));
    size_t end;
    TRY(read_records(source, block, gap, &end));
    if (end > LONGEST_LINE) {
        TRY(fill_gap(source, block, gap));
        TRY(check_lines(source, slice_take(buffer_slice(storage), end), SIZE_MAX));
    }
    source->carried.size = 0;
    buffer_add(&source->carried, slice_skip(buffer_slice(storage), end));
    block->text = slice_take(buffer_slice(storage), end);
    block->offset = source->offset;
    source->offset += end;
    if (source->carried.size > source->block_size / TAIL_SHARE &&
        source->block_size * 2 <= source->most_block_size)
        source->block_size *= 2;
    return nullptr;
}

struct error *blocks_next(struct block_source *source, struct block *block)
{
    struct gap gap = {0};
    block->text = SLICE("");
    pthread_mutex_lock(&source->lock);
    struct error *error = source->ended ? nullptr : cut_block(source, block, &gap);
    source->ended |= error != nullptr;
    pthread_mutex_unlock(&source->lock);

    if (!error && gap.size && (error = fill_gap(source, block, &gap)))
        blocks_stop(source);
    return error;
}

void blocks_stop(struct block_source *source)
{
    pthread_mutex_lock(&source->lock);
    source->ended = true;
    pthread_mutex_unlock(&source->lock);
}
