/* Summing windows. */
#include "collapse/perf_stream/archive.h"

void archive_init(struct archive *archive, struct profile_detail detail)
{
    *archive = (struct archive){0};
    window_init(&archive->window, UINT32_MAX, detail);
}

void archive_deinit(struct archive *archive)
{
    window_deinit(&archive->window);
    interner_deinit(&archive->sites);
    interner_deinit(&archive->images);
    ARRAY_FREE(&archive->image_samples);
    ARRAY_FREE(&archive->event_samples);
}

static void add_images(struct archive *archive, const struct window *part)
{
    for (size_t i = 0; i < part->images.count; i++) {
        uintptr_t key = (uintptr_t)part->images.items[i];
        uint32_t id = interner_add(&archive->images, KEY_OF(key));
        if (id > archive->window.images.count)
            ARRAY_PUSH(&archive->window.images, image_retain(part->images.items[i]));
        ARRAY_EXTEND(&archive->image_samples, id);
        archive->image_samples.items[id - 1] += part->images.items[i]->samples;
    }
}

/* Returns the archive's label for each of the part's, for the caller to free. 0 is no site's. */
static uint32_t *add_sites(struct archive *archive, const struct window *part)
{
    uint32_t *labels = memory_zeroed(part->sites.count + 1, sizeof *labels);
    for (size_t i = 0; i < part->sites.count; i++) {
        uintptr_t key = (uintptr_t)part->sites.items[i];
        labels[i + 1] = interner_add(&archive->sites, KEY_OF(key));
        if (labels[i + 1] > archive->window.sites.count)
            ARRAY_PUSH(&archive->window.sites, part->sites.items[i]);
    }
    return labels;
}

static uint32_t add_base(struct window *whole, struct base base, const uint32_t *labels)
{
    for (size_t i = 0; i < OUTER_SITES; i++)
        base.outer_labels[i] = labels[base.outer_labels[i]];
    return interner_add(&whole->bases, KEY_OF(base));
}

static void add_stacks(struct window *whole, const struct window *part, const uint32_t *labels)
{
    node_id *places = memory_zeroed(part->tree.nodes.count, sizeof *places);
    for (node_id id = 1; id < part->tree.nodes.count; id++) {
        const struct node *node = &part->tree.nodes.items[id];
        uint32_t label = node->parent == NODE_ROOT
                             ? add_base(whole, *window_base(part, node->label), labels)
                             : labels[node->label];
        places[id] = call_tree_child(&whole->tree, places[node->parent], label);
        call_tree_add(&whole->tree, places[id], node->self);
    }
    for (size_t i = 0; i < part->timeline.count; i++) {
        struct moment moment = part->timeline.items[i];
        moment.node = places[moment.node];
        moment.thread = interner_add(&whole->threads, part->threads.keys.items[moment.thread - 1]);
        ARRAY_PUSH(&whole->timeline, moment);
    }
    free(places);
}

void archive_add(struct archive *archive, const struct intake *intake)
{
    const struct replay *replay = &intake->replay;
    add_images(archive, &replay->window);
    uint32_t *labels = add_sites(archive, &replay->window);
    add_stacks(&archive->window, &replay->window, labels);
    free(labels);

    ARRAY_EXTEND(&archive->event_samples, replay->selection.events.count);
    for (size_t i = 0; i < replay->selection.events.count; i++)
        archive->event_samples.items[i] += replay->selection.events.items[i].samples;
    archive->start = archive->start ?: replay->start;
    archive->without_callers += replay->without_callers;
    archive->not_unwound += replay->not_unwound;
    archive->throttles += intake->throttles;
    archive->damaged_records += intake->damaged_records;
}

void archive_restore(struct archive *archive, struct intake *intake)
{
    struct replay *replay = &intake->replay;
    struct window empty = replay->window;
    replay->window = archive->window;
    archive->window = empty;
    for (size_t i = 0; i < archive->image_samples.count; i++)
        replay->window.images.items[i]->samples = archive->image_samples.items[i];
    for (size_t i = 0; i < archive->event_samples.count; i++)
        replay->selection.events.items[i].samples = archive->event_samples.items[i];
    replay->start = archive->start;
    replay->without_callers = archive->without_callers;
    replay->not_unwound = archive->not_unwound;
    intake->throttles = archive->throttles;
    intake->damaged_records = archive->damaged_records;
}
