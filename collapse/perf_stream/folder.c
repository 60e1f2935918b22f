/* Reading the files beside a recording. */
#include "collapse/perf_stream/folder.h"

#include <unistd.h>

#include "lib/base/input.h"

constexpr size_t BLOCK_SIZE = 64 << 10; /* about this much of each part waits in the queue */

struct part {
    char *path;
    struct input input;
    struct strand strand;
    bool has_ended;
};

typedef ARRAY(struct part) part_list;

static struct error *open_parts(const char *path, part_list *parts)
{
    for (;;) {
        struct part part = {memory_format("%s.%zu", path, parts->count)};
        bool exists = access(part.path, F_OK) == 0;
        struct error *error = exists ? input_open(&part.input, part.path) : nullptr;
        if (!exists || error) {
            free(part.path);
            return error;
        }
        ARRAY_PUSH(parts, part);
    }
}

static struct part *furthest_behind(const part_list *parts)
{
    struct part *found = nullptr;
    for (struct part *part = parts->items; part < parts->items + parts->count; part++)
        if (!part->has_ended && (!found || part->strand.newest < found->strand.newest))
            found = part;
    return found;
}

/* These recordings have no rounds, but each part is in time order. */
static struct error *feed_abreast(struct source *source, const part_list *parts, char *block)
{
    for (struct part *part; (part = furthest_behind(parts));) {
        source_replay(source, part->strand.newest);
        size_t got;
        TRY(input_read(&part->input, block, BLOCK_SIZE, &got));
        part->has_ended = got < BLOCK_SIZE;
        TRY(error_context(source_feed_strand(source, &part->strand, (struct slice){block, got}),
                          "%s", part->path));
    }
    return nullptr;
}

struct error *folder_feed_parts(struct source *source, const char *path, bool *is_cut_short)
{
    part_list parts = {0};
    char *block = memory_new(BLOCK_SIZE, 1);
    struct error *error = open_parts(path, &parts);
    if (!error && parts.count == 0)
        error = error_new("it is from `perf record --threads`, which puts the samples in other "
                          "files; name the folder that holds them all");
    error = error ?: feed_abreast(source, &parts, block);
    for (size_t i = 0; i < parts.count; i++) {
        struct part *part = &parts.items[i];
        *is_cut_short |= perf_framer_is_cut_short(&part->strand.framer);
        strand_deinit(&part->strand);
        input_close(&part->input);
        free(part->path);
    }
    ARRAY_FREE(&parts);
    free(block);
    return error;
}

char *folder_find_kallsyms(const char *path)
{
    struct slice name = slice_base_name(slice_of(path));
    char *found = memory_format("%.*skcore_dir/kallsyms", (int)(name.data - path), path);
    if (slice_equal(name, SLICE("data")) && access(found, R_OK) == 0)
        return found;
    free(found);
    return nullptr;
}
