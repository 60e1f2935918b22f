/* Building a profile. */
#include "lib/profile/profile.h"

#include "lib/base/buffer.h"
#include "lib/base/clock.h"

static_assert(sizeof(struct frame) == 24, "frames are interned as bytes, so must have no padding");

void profile_init(struct profile *profile, struct profile_detail detail)
{
    *profile = (struct profile){.detail = detail};
    call_tree_init(&profile->tree);
}

void profile_deinit(struct profile *profile)
{
    interner_deinit(&profile->strings);
    interner_deinit(&profile->modules);
    interner_deinit(&profile->threads);
    interner_deinit(&profile->frames);
    call_tree_deinit(&profile->tree);
    ARRAY_FREE(&profile->baseline);
    ARRAY_FREE(&profile->timeline);
    for (size_t i = 0; i < profile->notes.count; i++)
        free(profile->notes.items[i].text);
    ARRAY_FREE(&profile->notes);
}

struct error *profile_check(const struct profile *profile)
{
    if (profile->tree.too_many_nodes)
        return error_new("the call tree passes the limit of 2^32 - 1 nodes");
    if (profile->tree.too_heavy)
        return error_new("the total weight passes the limit of 2^64 - 1%s",
                         profile->facts.scale ? " (counted in its smallest decimal place)" : "");
    return nullptr;
}

void profile_note(struct profile *profile, bool verbose, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = memory_vformat(format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < profile->notes.count; i++) {
        if (strcmp(profile->notes.items[i].text, text) == 0) {
            free(text);
            return;
        }
    }
    ARRAY_PUSH(&profile->notes, (struct profile_note){text, verbose});
}

module_id profile_add_module(struct profile *profile, struct slice path, struct slice build_id)
{
    if (path.size == 0)
        return 0;
    struct profile_module module = {.path = profile_add_string(profile, path)};
    module.build_id = profile_add_string(profile, build_id);
    return interner_add(&profile->modules, KEY_OF(module));
}

const struct profile_module *profile_module(const struct profile *profile, module_id id)
{
    static const struct profile_module none;
    return id ? (const void *)interner_key(&profile->modules, id).data : &none;
}

thread_id profile_add_thread(struct profile *profile, struct slice name, int32_t pid, int32_t tid)
{
    struct profile_thread thread = {pid, tid, profile_add_string(profile, name)};
    return interner_add(&profile->threads, KEY_OF(thread));
}

const struct profile_thread *profile_thread(const struct profile *profile, thread_id id)
{
    static const struct profile_thread none = {TASK_UNKNOWN, TASK_UNKNOWN, 0};
    return id ? (const void *)interner_key(&profile->threads, id).data : &none;
}

frame_id profile_add_frame(struct profile *profile, struct frame frame)
{
    return interner_add(&profile->frames, KEY_OF(frame));
}

const struct frame *profile_frame(const struct profile *profile, frame_id id)
{
    static const struct frame none;
    return id ? (const void *)interner_key(&profile->frames, id).data : &none;
}

frame_id profile_add_marker(struct profile *profile, enum frame_kind kind)
{
    struct slice name = kind == FRAME_TRUNCATED ? SLICE("[truncated]") : SLICE("[off-cpu]");
    return profile_add_frame(
        profile, (struct frame){.name = profile_add_string(profile, name), .kind = kind});
}

static void add_task_id(struct buffer *label, char separator, int32_t id)
{
    if (id == TASK_UNKNOWN)
        buffer_format(label, "%c?", separator);
    else
        buffer_format(label, "%c%d", separator, id);
}

static string_id thread_label(struct profile *profile, struct slice name, int32_t pid, int32_t tid)
{
    struct buffer label = {0};
    buffer_add(&label, name.size ? name : SLICE("[unnamed]"));
    for (size_t i = 0; i < label.size; i++) {
        if (byte_is_blank(label.data[i]))
            label.data[i] = '_';
        else if (label.data[i] == ';')
            label.data[i] = ':';
    }
    if (profile->detail.group_by != GROUP_BY_NAME)
        add_task_id(&label, '-', pid);
    if (profile->detail.group_by == GROUP_BY_THREAD)
        add_task_id(&label, '/', tid);
    string_id id = profile_add_string(profile, buffer_slice(&label));
    buffer_deinit(&label);
    return id;
}

node_id profile_thread_root(struct profile *profile, struct slice name, int32_t pid, int32_t tid)
{
    const struct profile_detail *detail = &profile->detail;
    if (detail->group_by == GROUP_BY_NONE)
        return NODE_ROOT;
    if (!detail->threads && detail->group_by != GROUP_BY_THREAD)
        tid = TASK_UNKNOWN;
    if (!detail->threads && detail->group_by == GROUP_BY_NAME)
        pid = TASK_UNKNOWN;

    struct frame frame = {.name = thread_label(profile, name, pid, tid), .kind = FRAME_THREAD};
    frame.thread = profile_add_thread(profile, name, pid, tid);
    return profile_child(profile, NODE_ROOT, profile_add_frame(profile, frame));
}

void profile_add_baseline(struct profile *profile, node_id node, struct tally tally)
{
    profile->facts.differential = true;
    ARRAY_EXTEND(&profile->baseline, (size_t)node + 1);
    tally_add(&profile->baseline.items[node], tally);
    if (!tally_add(&profile->baseline_total, tally))
        profile->tree.too_heavy = true;
}

void profile_rescale(struct profile *profile, unsigned scale)
{
    if (scale <= profile->facts.scale)
        return;
    uint64_t factor = 1;
    bool overflowed = false;
    for (; profile->facts.scale < scale; profile->facts.scale++) {
        factor *= 10;
        overflowed |= ckd_mul(&profile->tree.total.weight, profile->tree.total.weight, 10);
        overflowed |= ckd_mul(&profile->baseline_total.weight, profile->baseline_total.weight, 10);
    }
    profile->tree.too_heavy |= overflowed;
    for (size_t i = 0; i < profile->tree.nodes.count; i++)
        profile->tree.nodes.items[i].self.weight *= factor;
    for (size_t i = 0; i < profile->baseline.count; i++)
        profile->baseline.items[i].weight *= factor;
    for (size_t i = 0; i < profile->timeline.count; i++)
        profile->timeline.items[i].weight *= factor;
    profile->facts.quality[QUALITY_OFF_CPU] *= factor;
    profile->facts.quality[QUALITY_FILTERED] *= factor;
}

static int compare_moments(const void *a, const void *b)
{
    return COMPARE(((const struct moment *)a)->time, ((const struct moment *)b)->time);
}

void profile_sort_timeline(struct profile *profile)
{
    if (mergesort(profile->timeline.items, profile->timeline.count, sizeof(struct moment),
                  compare_moments) != 0)
        memory_exhausted();
}

uint64_t profile_sampled_time(const struct profile *profile)
{
    const struct facts *facts = &profile->facts;
    uint64_t weight = profile->tree.total.weight + facts->quality[QUALITY_FILTERED];
    if (facts->wall_clock || facts->differential || facts->scale)
        return 0;
    if (facts->unit == UNIT_NANOSECONDS)
        return weight;
    bool counts_ticks = facts->unit == UNIT_SAMPLES && facts->frequency;
    return counts_ticks ? (uint64_t)MIN((double)weight * SECOND / facts->frequency, 0x1p63) : 0;
}
