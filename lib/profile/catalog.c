/* Labelling, ordering and merging a profile's frames. */
#include "lib/profile/catalog.h"

#include "lib/base/buffer.h"

const char *const frame_suffixes[FRAME_KIND_COUNT] = {
    [FRAME_INLINED] = "_[i]",
    [FRAME_KERNEL] = "_[k]",
    [FRAME_JIT] = "_[j]",
    [FRAME_WAKER] = "_[w]",
};

struct candidate {
    uint64_t head; /* the label's first bytes, which order most pairs without a visit to either */
    struct catalog_entry entry;
    const struct profile *profile; /* qsort passes no context */
};

static struct slice label_frame(struct catalog *catalog, const struct profile *profile,
                                const struct frame *frame, struct label_style style,
                                struct buffer *scratch)
{
    struct slice name = profile_string(profile, frame->name);
    bool has_line = style.lines && frame->file;
    bool has_suffix =
        frame_suffixes[frame->kind] && ((style.suffixes && (frame->flags & FRAME_SUFFIXED)) ||
                                        (style.mark_kernel && frame->kind == FRAME_KERNEL) ||
                                        (style.mark_jit && frame->kind == FRAME_JIT));
    if (!has_line && !has_suffix)
        return name;

    scratch->size = 0;
    buffer_add(scratch, name);
    if (has_line) {
        buffer_format(scratch, ":%s:%u", slice_base_name(profile_string(profile, frame->file)).data,
                      frame->line);
        for (size_t i = name.size; i < scratch->size; i++)
            if (strchr(";\r\n", scratch->data[i]))
                scratch->data[i] = ':';
    }
    if (has_suffix)
        buffer_add_string(scratch, frame_suffixes[frame->kind]);
    return arena_copy(&catalog->labels, buffer_slice(scratch));
}

static uint64_t head_of(struct slice label)
{
    uint64_t head = 0;
    for (size_t i = 0; i < sizeof head; i++)
        head = head << 8 | (i < label.size ? (uint8_t)label.data[i] : 0);
    return head;
}

static int compare_strings(const struct profile *profile, string_id a, string_id b)
{
    return a == b ? 0 : slice_compare(profile_string(profile, a), profile_string(profile, b));
}

#define RETURN_IF_ORDERED(comparison)                                                              \
    do {                                                                                           \
        int order = (comparison);                                                                  \
        if (order)                                                                                 \
            return order;                                                                          \
    } while (0)

static int compare_as(enum sameness sameness, const struct candidate *left,
                      const struct candidate *right)
{
    RETURN_IF_ORDERED(COMPARE(left->head, right->head));
    RETURN_IF_ORDERED(slice_compare(left->entry.label, right->entry.label));
    if (sameness == SAME_LABEL)
        return 0;

    const struct profile *profile = left->profile;
    const struct frame *a = profile_frame(profile, left->entry.frame);
    const struct frame *b = profile_frame(profile, right->entry.frame);
    const struct profile_module *module_a = profile_module(profile, a->module);
    const struct profile_module *module_b = profile_module(profile, b->module);
    RETURN_IF_ORDERED(COMPARE(a->kind, b->kind));
    RETURN_IF_ORDERED(compare_strings(profile, module_a->path, module_b->path));
    if (sameness == SAME_FUNCTION)
        return 0;

    const struct profile_thread *thread_a = profile_thread(profile, a->thread);
    const struct profile_thread *thread_b = profile_thread(profile, b->thread);
    RETURN_IF_ORDERED(compare_strings(profile, module_a->build_id, module_b->build_id));
    RETURN_IF_ORDERED(compare_strings(profile, a->name, b->name));
    RETURN_IF_ORDERED(compare_strings(profile, a->file, b->file));
    RETURN_IF_ORDERED(COMPARE(a->line, b->line));
    RETURN_IF_ORDERED(COMPARE(a->flags, b->flags));
    RETURN_IF_ORDERED(COMPARE(thread_a->pid, thread_b->pid));
    RETURN_IF_ORDERED(COMPARE(thread_a->tid, thread_b->tid));
    return compare_strings(profile, thread_a->name, thread_b->name);
}

static int compare_candidates(const void *a, const void *b)
{
    return compare_as(SAME_FRAME, a, b);
}

void catalog_init(struct catalog *catalog, const struct profile *profile, enum sameness sameness,
                  struct label_style style)
{
    uint32_t frame_count = interner_count(&profile->frames);
    *catalog = (struct catalog){.entry_of = memory_zeroed(frame_count, sizeof(uint32_t))};
    for (size_t i = 1; i < profile->tree.nodes.count; i++)
        catalog->entry_of[profile->tree.nodes.items[i].label] = 1;

    ARRAY(struct candidate) used = {0};
    struct buffer scratch = {0};
    for (frame_id id = 1; id < frame_count; id++) {
        if (!catalog->entry_of[id])
            continue;
        struct slice label =
            label_frame(catalog, profile, profile_frame(profile, id), style, &scratch);
        ARRAY_PUSH(&used, (struct candidate){head_of(label), {label, id}, profile});
    }
    buffer_deinit(&scratch);
    ARRAY_SORT(&used, compare_candidates);

    ARRAY_PUSH(&catalog->entries, (struct catalog_entry){SLICE(""), 0});
    for (size_t i = 0; i < used.count; i++) {
        if (i == 0 || compare_as(sameness, &used.items[i - 1], &used.items[i]) != 0)
            ARRAY_PUSH(&catalog->entries, used.items[i].entry);
        catalog->entry_of[used.items[i].entry.frame] = (uint32_t)catalog->entries.count - 1;
    }
    ARRAY_FREE(&used);
}

void catalog_deinit(struct catalog *catalog)
{
    ARRAY_FREE(&catalog->entries);
    free(catalog->entry_of);
    arena_deinit(&catalog->labels);
}
