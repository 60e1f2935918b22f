/* Joining profiles. */
#include "lib/profile/merge.h"

string_id profile_import_string(struct profile *into, const struct profile *from, string_id id)
{
    return profile_add_string(into, profile_string(from, id));
}

static thread_id import_thread(struct profile *into, const struct profile *from, thread_id id)
{
    if (!id)
        return 0;
    const struct profile_thread *thread = profile_thread(from, id);
    return profile_add_thread(into, profile_string(from, thread->name), thread->pid, thread->tid);
}

frame_id profile_import_frame(struct profile *into, const struct profile *from, frame_id id)
{
    struct frame frame = *profile_frame(from, id);
    const struct profile_module *module = profile_module(from, frame.module);
    frame.name = profile_import_string(into, from, frame.name);
    frame.file = profile_import_string(into, from, frame.file);
    frame.thread = import_thread(into, from, frame.thread);
    frame.module = profile_add_module(into, profile_string(from, module->path),
                                      profile_string(from, module->build_id));
    return profile_add_frame(into, frame);
}

node_id *profile_import_nodes(struct profile *into, const struct profile *from)
{
    frame_id *frames = memory_zeroed(interner_count(&from->frames), sizeof *frames);
    for (size_t i = 1; i < from->tree.nodes.count; i++) {
        frame_id id = from->tree.nodes.items[i].label;
        if (!frames[id])
            frames[id] = profile_import_frame(into, from, id);
    }
    node_id *nodes = call_tree_graft(&into->tree, &from->tree, frames);
    free(frames);
    return nodes;
}

static struct error *check_compatible(const struct profile *into, const struct profile *from)
{
    if (into->facts.differential != from->facts.differential)
        return error_new("cannot add a differential and a plain profile together");
    if (into->facts.reversed != from->facts.reversed)
        return error_new("cannot add reversed stacks and others together");
    /* Folded text may be in any unit, so it is taken on trust. */
    if (into->facts.unit == UNIT_UNKNOWN || from->facts.unit == UNIT_UNKNOWN ||
        slice_equal(profile_unit(into), profile_unit(from)))
        return nullptr;
    return error_new("cannot add weights in %s to weights in %s; --weight samples counts both in "
                     "samples",
                     profile_unit(from).data, profile_unit(into).data);
}

/* Recordings whose times are known cover the span from the first start to the last end. */
static void merge_times(struct facts *into, const struct facts *from)
{
    if (!into->start || !from->start) {
        into->start = 0;
        into->duration += from->duration;
        return;
    }
    uint64_t end = MAX(into->start + into->duration, from->start + from->duration);
    into->start = MIN(into->start, from->start);
    into->duration = end - into->start;
}

static void merge_counts(struct facts *into, const struct facts *from)
{
    merge_times(into, from);
    for (int i = 0; i < QUALITY_COUNT; i++)
        into->quality[i] += from->quality[i];
}

static void merge_facts(struct profile *into, const struct profile *from)
{
    struct facts *facts = &into->facts;
    for (int i = 0; i < FACT_TEXT_COUNT; i++) {
        string_id text = profile_import_string(into, from, from->facts.text[i]);
        if (!facts->text[i])
            facts->text[i] = text;
        else if (text && text != facts->text[i] && i != FACT_PARTIAL)
            facts->text[i] = profile_add_string(into, SLICE("several"));
    }
    if (from->facts.unit != facts->unit)
        facts->unit = UNIT_UNKNOWN;
    if (from->facts.frequency != facts->frequency)
        facts->frequency = 0;
    facts->has_samples &= from->facts.has_samples;
    facts->has_samples &=
        facts->runs == from->facts.runs && facts->baseline_runs == from->facts.baseline_runs;
    facts->spans &= from->facts.spans;
    facts->wall_clock |= from->facts.wall_clock;
    merge_counts(facts, &from->facts);
}

static void merge_stacks(struct profile *into, const struct profile *from)
{
    node_id *nodes = profile_import_nodes(into, from);
    for (size_t i = 0; i < from->tree.nodes.count; i++)
        if (!tally_is_empty(from->tree.nodes.items[i].self))
            profile_add(into, nodes[i], from->tree.nodes.items[i].self);
    for (size_t i = 0; i < from->baseline.count; i++)
        profile_add_baseline(into, nodes[i], from->baseline.items[i]);

    thread_id *threads = memory_zeroed(interner_count(&from->threads), sizeof *threads);
    for (size_t i = 0; i < from->timeline.count; i++) {
        struct moment moment = from->timeline.items[i];
        if (!threads[moment.thread])
            threads[moment.thread] = import_thread(into, from, moment.thread);
        moment.thread = threads[moment.thread];
        moment.node = nodes[moment.node];
        ARRAY_PUSH(&into->timeline, moment);
    }
    free(threads);
    free(nodes);
}

static void copy_notes(struct profile *into, const struct profile *from)
{
    for (size_t i = 0; i < from->notes.count; i++)
        profile_note(into, from->notes.items[i].verbose, "%s", from->notes.items[i].text);
}

struct error *profile_merge(struct profile *into, struct profile *from)
{
    TRY(profile_check(from));
    copy_notes(into, from);
    if (profile_is_empty(into)) {
        /* An empty profile has no unit or facts to reconcile: take the other whole. */
        struct profile empty = *into;
        *into = *from;
        *from = empty;
        from->notes = into->notes;
        into->notes = empty.notes;
        return nullptr;
    }
    if (profile_is_empty(from))
        return nullptr;
    TRY(check_compatible(into, from));
    profile_rescale(into, from->facts.scale);
    profile_rescale(from, into->facts.scale);
    TRY(profile_check(from));
    merge_facts(into, from);
    merge_stacks(into, from);
    return profile_check(into);
}

/* A recording without samples still took time, and may have lost some or had them filtered out. */
static void count_idle(struct profile *kept, const struct profile *idle)
{
    struct facts facts = idle->facts;
    if (facts.duration == 0)
        return;
    if (facts.unit != kept->facts.unit || facts.scale != kept->facts.scale)
        facts.quality[QUALITY_FILTERED] = 0;
    merge_counts(&kept->facts, &facts);
    if (!kept->facts.text[FACT_PARTIAL])
        profile_set_fact(kept, FACT_PARTIAL, profile_fact(idle, FACT_PARTIAL));
}

static bool lacks_cpu_time(const struct profile *profile)
{
    return !profile_is_empty(profile) && !profile->facts.quality[QUALITY_CPU_TIME];
}

static bool holds_time(const struct profile *profile)
{
    return !profile_is_empty(profile) && profile->facts.unit == UNIT_NANOSECONDS;
}

struct error *profile_merge_recording(struct profile *into, struct profile *from)
{
    if (holds_time(into) && holds_time(from) && into->facts.wall_clock != from->facts.wall_clock)
        return error_new("cannot add wall-clock time and CPU time together");
    if (profile_is_empty(from) && from->facts.duration == 0 && into->facts.duration) {
        copy_notes(into, from);
        return nullptr;
    }
    /* The time of only some would hide how much of the whole went unsampled. */
    if (lacks_cpu_time(into) || lacks_cpu_time(from))
        into->facts.quality[QUALITY_CPU_TIME] = from->facts.quality[QUALITY_CPU_TIME] = 0;
    if (profile_is_empty(into))
        count_idle(from, into);
    else if (profile_is_empty(from))
        count_idle(into, from);
    return profile_merge(into, from);
}
