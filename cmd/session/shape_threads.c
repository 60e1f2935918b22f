/* Choosing threads. */
#include "cmd/session/shape_threads.h"

#include "lib/base/digits.h"

enum {
    MOST_LISTED = 12
};

static bool is_id(const struct pattern *pattern, int32_t *id)
{
    uint64_t number = 0;
    bool is_number = slice_to_number(slice_of(pattern_text(pattern)), &number);
    *id = (int32_t)number;
    return is_number && number <= INT32_MAX;
}

bool threads_chosen_by_id(const pattern_list *patterns)
{
    int32_t id;
    for (size_t i = 0; i < patterns->count; i++)
        if (is_id(patterns->items[i], &id))
            return true;
    return false;
}

static struct error *chooses(struct pattern *pattern, const struct profile *profile,
                             const struct frame *root, bool *chosen)
{
    const struct profile_thread *thread = profile_thread(profile, root->thread);
    int32_t id;
    bool by_id = is_id(pattern, &id);
    *chosen = by_id && (thread->pid == id || thread->tid == id);
    if (!*chosen && root->thread)
        TRY(pattern_match(pattern, profile_string(profile, thread->name), chosen));
    /* A label may hold ids, and 12 must not choose "worker-3120". */
    if (!*chosen && !(by_id && root->thread))
        TRY(pattern_match(pattern, profile_string(profile, root->name), chosen));
    return nullptr;
}

static int compare_names(const void *a, const void *b)
{
    return slice_compare(*(const struct slice *)a, *(const struct slice *)b);
}

static void note_no_match(struct profile *profile, const struct pattern *pattern)
{
    const struct node *nodes = profile->tree.nodes.items;
    bool *seen = name_set_new(profile), has_ids = false;
    ARRAY(struct slice) names = {0};
    for (node_id root = nodes[NODE_ROOT].first_child; root; root = nodes[root].next_sibling) {
        const struct frame *frame = profile_frame(profile, nodes[root].label);
        const struct profile_thread *thread = profile_thread(profile, frame->thread);
        has_ids |= thread->pid != TASK_UNKNOWN || thread->tid != TASK_UNKNOWN;
        if (!seen[frame->name])
            ARRAY_PUSH(&names, profile_string(profile, frame->name));
        seen[frame->name] = true;
    }
    ARRAY_SORT(&names, compare_names);

    struct buffer list = {0};
    for (size_t i = 0; i < MIN(names.count, MOST_LISTED); i++)
        buffer_format(&list, "%s%s", i ? ", " : "; there are: ", names.items[i].data);
    if (names.count > MOST_LISTED)
        buffer_format(&list, " and %zu more", names.count - MOST_LISTED);
    int32_t id;
    profile_note(profile, false, "--thread: no thread matches '%s'%s%s", pattern_text(pattern),
                 is_id(pattern, &id) && !has_ids ? ", and the input has no ids" : "",
                 buffer_string(&list));
    buffer_deinit(&list);
    ARRAY_FREE(&names);
    free(seen);
}

static struct error *flag_roots(struct profile *profile, struct pattern *pattern, bool *kept)
{
    const struct node *nodes = profile->tree.nodes.items;
    bool any = false;
    for (node_id root = nodes[NODE_ROOT].first_child; root; root = nodes[root].next_sibling) {
        bool chosen;
        TRY(chooses(pattern, profile, profile_frame(profile, nodes[root].label), &chosen));
        kept[root] |= chosen;
        any |= chosen;
    }
    if (!any && !profile_is_empty(profile))
        note_no_match(profile, pattern);
    return nullptr;
}

struct error *threads_keep(struct profile *profile, const pattern_list *patterns)
{
    bool *kept = memory_zeroed(profile->tree.nodes.count, sizeof *kept);
    struct error *error = nullptr;
    for (size_t i = 0; i < patterns->count && !error; i++)
        error = flag_roots(profile, patterns->items[i], kept);
    for (node_id node = 1; node < profile->tree.nodes.count; node++)
        kept[node] |= kept[profile->tree.nodes.items[node].parent];
    if (!error)
        profile_keep_stacks(profile, kept);
    free(kept);
    return error;
}
