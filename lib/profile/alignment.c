/* Lining up facts, frames and roots. */
#include "lib/profile/alignment.h"

#include "lib/profile/differential.h"
#include "lib/profile/merge.h"
#include "lib/profile/pattern.h"
#include "lib/profile/transform.h"

static struct error *align_units(struct profile *differential, const struct profile *run)
{
    struct facts *facts = &differential->facts;
    struct slice unit = profile_unit(differential), new_unit = profile_unit(run);
    if (slice_equal(unit, new_unit)) {
        if (facts->wall_clock != run->facts.wall_clock)
            return error_new("cannot compare wall-clock time with CPU time; record both sides "
                             "with --wall, or neither");
        return nullptr;
    }
    if (facts->unit != UNIT_UNKNOWN && run->facts.unit != UNIT_UNKNOWN)
        return error_new("cannot compare %s with the %s of the earlier input; record the same "
                         "event, or compare counts with --weight samples",
                         new_unit.data, unit.data);
    profile_note(differential, false,
                 "warning: one input is in %s and another does not give its unit; the comparison "
                 "holds only if that is the same",
                 facts->unit == UNIT_UNKNOWN ? new_unit.data : unit.data);
    facts->unit = UNIT_UNKNOWN;
    return nullptr;
}

struct error *align_facts(struct profile *differential, const struct profile *run)
{
    struct facts *facts = &differential->facts;
    TRY(align_units(differential, run));
    struct slice recorder = profile_fact(differential, FACT_RECORDER);
    struct slice new_recorder = profile_fact(run, FACT_RECORDER);
    if (recorder.size && new_recorder.size && !slice_equal(recorder, new_recorder))
        profile_note(differential, false,
                     "warning: %s and %s recorded these, and recorders differ in overhead and in "
                     "how they name frames",
                     recorder.data, new_recorder.data);
    if (facts->frequency != run->facts.frequency) {
        if (facts->unit == UNIT_SAMPLES && facts->frequency && run->facts.frequency)
            profile_note(differential, false,
                         "warning: samples at %u Hz and at %u Hz stand for different lengths of "
                         "time; --normalize compares shares",
                         facts->frequency, run->facts.frequency);
        facts->frequency = 0;
    }
    facts->has_samples &= run->facts.has_samples;
    for (enum fact_text fact = 0; fact < FACT_TEXT_COUNT; fact++) {
        string_id text = profile_import_string(differential, run, run->facts.text[fact]);
        if (fact == FACT_PARTIAL || fact == FACT_RECORDER)
            facts->text[fact] = facts->text[fact] ?: text;
        else if (facts->text[fact] != text)
            facts->text[fact] = 0;
    }
    return nullptr;
}

static bool align_frame(void *keep_lines, struct profile *profile, struct frame *frame)
{
    struct frame aligned = {.name = frame->name, .flags = frame->flags & FRAME_SUFFIXED};
    if (aligned.flags || frame->kind >= FRAME_THREAD)
        aligned.kind = frame->kind;
    if (*(const bool *)keep_lines) {
        aligned.file =
            profile_add_string(profile, slice_base_name(profile_string(profile, frame->file)));
        aligned.line = frame->line;
    }
    *frame = aligned;
    return true;
}

void align_frames(struct profile *run, bool keep_lines)
{
    profile_edit_frames(run, align_frame, &keep_lines);
}

bool has_suffixes(const struct profile *profile)
{
    for (frame_id id = 1; id < interner_count(&profile->frames); id++)
        if (profile_frame(profile, id)->flags & FRAME_SUFFIXED)
            return true;
    return false;
}

static bool drop_suffix([[maybe_unused]] void *context, [[maybe_unused]] struct profile *profile,
                        struct frame *frame)
{
    if (frame->flags & FRAME_SUFFIXED) {
        frame->flags &= ~FRAME_SUFFIXED;
        frame->kind = FRAME_NATIVE;
    }
    return true;
}

void drop_suffixes(struct profile *profile)
{
    profile_edit_frames(profile, drop_suffix, nullptr);
}

/* The roots that one side's stacks start at. */
struct roots {
    size_t threads, others;
    string_id thread; /* the name of one of the threads */
};

static void survey_roots(const struct profile *profile, struct roots roots[SIDE_COUNT])
{
    const struct node *nodes = profile->tree.nodes.items;
    uint8_t *sides = memory_zeroed(profile->tree.nodes.count, sizeof *sides); /* a bit for each */
    for (node_id node = (node_id)profile->tree.nodes.count - 1; node > 0; node--) {
        sides[node] |= !tally_is_empty(profile_baseline(profile, node)) << SIDE_BEFORE |
                       !tally_is_empty(nodes[node].self) << SIDE_AFTER;
        sides[nodes[node].parent] |= sides[node];
    }
    for (node_id root = nodes[NODE_ROOT].first_child; root; root = nodes[root].next_sibling) {
        const struct frame *frame = profile_frame(profile, nodes[root].label);
        for (enum side side = 0; side < SIDE_COUNT; side++) {
            if (!(sides[root] >> side & 1))
                continue;
            roots[side].threads += frame->kind == FRAME_THREAD;
            roots[side].others += frame->kind != FRAME_THREAD;
            roots[side].thread = frame->kind == FRAME_THREAD ? frame->name : roots[side].thread;
        }
    }
    free(sides);
}

static bool rename_thread(void *name, [[maybe_unused]] struct profile *profile, struct frame *frame)
{
    if (frame->kind == FRAME_THREAD)
        frame->name = *(const string_id *)name;
    return true;
}

static bool unmark_thread(void *names, [[maybe_unused]] struct profile *profile,
                          struct frame *frame)
{
    if (frame->kind == FRAME_THREAD) {
        ((bool *)names)[frame->name] = true;
        frame->kind = FRAME_NATIVE;
    }
    return true;
}

static bool has_threads(const struct profile *profile)
{
    const struct node *nodes = profile->tree.nodes.items;
    for (node_id root = nodes[NODE_ROOT].first_child; root; root = nodes[root].next_sibling)
        if (profile_frame(profile, nodes[root].label)->kind == FRAME_THREAD)
            return true;
    return false;
}

bool *align_roots(struct profile *differential)
{
    bool *names = name_set_new(differential);
    if (!has_threads(differential))
        return names;
    struct roots roots[SIDE_COUNT] = {0};
    survey_roots(differential, roots);
    struct roots before = roots[SIDE_BEFORE], after = roots[SIDE_AFTER];
    if ((before.others && !before.threads) || (after.others && !after.threads)) {
        profile_edit_frames(differential, unmark_thread, names);
    } else if (before.threads == 1 && after.threads == 1 && before.thread != after.thread) {
        profile_note(differential, true, "took the threads '%s' and '%s' for the same one",
                     profile_string(differential, before.thread).data,
                     profile_string(differential, after.thread).data);
        profile_edit_frames(differential, rename_thread, &after.thread);
    }
    return names;
}
