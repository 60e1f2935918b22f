/* Applying the shaping options, step by step. */
#include "cmd/session/shape.h"

#include "cmd/session/shape_threads.h"
#include "lib/profile/names.h"
#include "lib/profile/transform.h"

void shaping_deinit(struct shaping *shaping)
{
    pattern_list *lists[] = {&shaping->threads, &shaping->focus,      &shaping->ignore,
                             &shaping->root_at, &shaping->skip_after, &shaping->base,
                             &shaping->hide};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (size_t j = 0; j < lists[i]->count; j++)
            pattern_free(lists[i]->items[j]);
        ARRAY_FREE(lists[i]);
    }
    for (size_t i = 0; i < shaping->renamings.count; i++)
        pattern_free(shaping->renamings.items[i].pattern);
    ARRAY_FREE(&shaping->renamings);
}

void shaping_require(const struct shaping *shaping, struct profile_detail *detail)
{
    detail->timeline |= shaping->window.to != 0;
    detail->lines |= shaping->lines;
    detail->threads |= threads_chosen_by_id(&shaping->threads);
    /* Threads are dropped here rather than by the reader, so that --thread can see them first. */
    detail->group_by = shaping->group_by == GROUP_BY_NONE ? GROUP_BY_NAME : shaping->group_by;
}

bool shaping_filters(const struct shaping *shaping)
{
    return shaping->window.to || shaping->threads.count || shaping->focus.count ||
           shaping->ignore.count || shaping->root_at.count || shaping->base.count;
}

/* What kinds of detail an input has. */
struct survey {
    bool threads, pids, tids, inlined, modules, files;
};

static struct survey survey_frames(const struct profile *profile)
{
    struct survey survey = {0};
    for (frame_id id = 1; id < interner_count(&profile->frames); id++) {
        const struct frame *frame = profile_frame(profile, id);
        survey.threads |= frame->kind == FRAME_THREAD;
        survey.pids |= profile_thread(profile, frame->thread)->pid != TASK_UNKNOWN;
        survey.tids |= profile_thread(profile, frame->thread)->tid != TASK_UNKNOWN;
        survey.inlined |= frame->kind == FRAME_INLINED;
        survey.modules |= frame->module != 0;
        survey.files |= frame->file != 0;
    }
    return survey;
}

static void note_what_cannot_apply(const struct shaping *shaping, struct profile *profile)
{
    if (profile_is_empty(profile) ||
        !(shaping->threads.count || shaping->group_by || shaping->no_inline || shaping->lines))
        return;
    struct survey has = survey_frames(profile);
    if (shaping->threads.count && !has.threads)
        profile_note(profile, false,
                     "--thread: the input does not mark threads, so the first frame of each stack "
                     "is taken for one");
    if (shaping->group_by != GROUP_BY_NAME && !has.threads)
        profile_note(profile, false,
                     "--group-by has no effect: the input does not mark threads (--hide and "
                     "--rename change a first frame by its name)");
    if (has.threads && ((shaping->group_by == GROUP_BY_PROCESS && !has.pids) ||
                        (shaping->group_by == GROUP_BY_THREAD && !has.tids)))
        profile_note(profile, false,
                     "--group-by: the input lacks these ids; record with --group-by thread, or "
                     "give perf script -F +pid");
    /* A reader that knows modules would have known inlined frames too, and has left them out. */
    if (shaping->no_inline && !has.inlined && !has.modules)
        profile_note(profile, false,
                     "--no-inline has no effect: the input marks no function as inlined");
    if (shaping->lines && !has.files)
        profile_note(profile, false,
                     "--lines has no effect: the input has no source lines (record with --lines, "
                     "from a program built with -g)");
}

static bool is_wanted_kind(void *context, [[maybe_unused]] struct profile *profile,
                           struct frame *frame)
{
    const struct shaping *shaping = context;
    return !(frame->kind == FRAME_INLINED && shaping->no_inline) &&
           !(frame->kind == FRAME_THREAD && shaping->group_by == GROUP_BY_NONE);
}

struct renamer {
    const struct renaming *renaming;
    ARRAY(string_id) new_names; /* by old name; 0 if not yet worked out */
    struct buffer text;
    bool changed_any;
    struct error *error;
};

static string_id rename_string(struct renamer *renamer, struct profile *profile, string_id id)
{
    ARRAY_EXTEND(&renamer->new_names, (size_t)id + 1);
    if (renamer->new_names.items[id] || renamer->error)
        return renamer->new_names.items[id] ?: id;
    struct slice name = profile_string(profile, id);
    renamer->text.size = 0;
    renamer->error = pattern_replace(renamer->renaming->pattern, name,
                                     slice_of(renamer->renaming->replacement), &renamer->text);
    if (renamer->error || slice_equal(name, buffer_slice(&renamer->text)))
        return renamer->new_names.items[id] = id;
    renamer->changed_any = true;
    return renamer->new_names.items[id] =
               renamer->text.size ? name_verbatim(profile, buffer_slice(&renamer->text)) : 0;
}

static bool rename_frame(void *renamer, struct profile *profile, struct frame *frame)
{
    string_id old_name = frame->name;
    frame->name = rename_string(renamer, profile, old_name);
    if (frame->name != old_name && frame->thread) {
        const struct profile_thread *thread = profile_thread(profile, frame->thread);
        string_id name = rename_string(renamer, profile, thread->name);
        name = name == thread->name ? frame->name : name;
        frame->thread =
            profile_add_thread(profile, profile_string(profile, name), thread->pid, thread->tid);
    }
    return frame->name != 0;
}

static struct error *rename_frames(const struct renaming *renaming, struct profile *profile)
{
    struct renamer renamer = {.renaming = renaming};
    profile_edit_frames(profile, rename_frame, &renamer);
    if (!renamer.changed_any && !renamer.error)
        profile_note(profile, true, "--rename: '%s' changes no name",
                     pattern_text(renaming->pattern));
    ARRAY_FREE(&renamer.new_names);
    buffer_deinit(&renamer.text);
    return error_context(renamer.error, "--rename");
}

/* What is done with the names that an option's patterns choose. */
typedef void name_action(struct profile *profile, bool *names);

static void keep_stacks_with(struct profile *profile, bool *names)
{
    bool *kept = profile_stacks_with(profile, names);
    profile_keep_stacks(profile, kept);
    free(kept);
}

static void drop_stacks_with(struct profile *profile, bool *names)
{
    bool *kept = profile_stacks_with(profile, names);
    for (size_t node = 0; node < profile->tree.nodes.count; node++)
        kept[node] = !kept[node];
    profile_keep_stacks(profile, kept);
    free(kept);
}

static void root_at(struct profile *profile, bool *names)
{
    keep_stacks_with(profile, names);
    profile_cut_callers(profile, names, CUT_OUTERMOST);
}

static void skip_callers(struct profile *profile, bool *names)
{
    profile_cut_callers(profile, names, CUT_INNERMOST);
}

static void base_at(struct profile *profile, bool *names)
{
    keep_stacks_with(profile, names);
    skip_callers(profile, names);
}

static bool is_not_named(void *names, [[maybe_unused]] struct profile *profile, struct frame *frame)
{
    return !((const bool *)names)[frame->name];
}

static void hide(struct profile *profile, bool *names)
{
    profile_edit_frames(profile, is_not_named, names);
}

static struct error *act_on_names(struct profile *profile, const char *option,
                                  const pattern_list *patterns, name_action *act)
{
    if (patterns->count == 0 || profile_is_empty(profile))
        return nullptr;
    bool *names = name_set_new(profile);
    struct error *error = nullptr;
    for (size_t i = 0; i < patterns->count && !error; i++) {
        bool any;
        error = pattern_select(patterns->items[i], profile, names, &any);
        if (!error && !any)
            profile_note(profile, false, "%s: no frame matches '%s'", option,
                         pattern_text(patterns->items[i]));
    }
    if (!error)
        act(profile, names);
    free(names);
    return error_context(error, "%s", option);
}

static struct error *shape_from_roots(const struct shaping *shaping, struct profile *profile)
{
    /* First, so that what filters remove is counted in the new unit. */
    if (shaping->weighting == WEIGH_BY_SAMPLES)
        profile_weigh_by_samples(profile);
    if (shaping->window.to)
        TRY(error_context(profile_keep_window(profile, shaping->window), "--time"));
    if (shaping->threads.count)
        TRY(error_context(threads_keep(profile, &shaping->threads), "--thread"));
    if (shaping->no_inline || shaping->group_by == GROUP_BY_NONE)
        profile_edit_frames(profile, is_wanted_kind, (void *)shaping);
    if (shaping->group_by == GROUP_BY_NONE)
        profile->detail.group_by = GROUP_BY_NONE;

    for (size_t i = 0; i < shaping->renamings.count; i++)
        TRY(rename_frames(&shaping->renamings.items[i], profile));
    TRY(act_on_names(profile, "--focus", &shaping->focus, keep_stacks_with));
    TRY(act_on_names(profile, "--ignore", &shaping->ignore, drop_stacks_with));
    TRY(act_on_names(profile, "--root-at", &shaping->root_at, root_at));
    TRY(act_on_names(profile, "--base", &shaping->base, base_at));
    TRY(act_on_names(profile, "--skip-after", &shaping->skip_after, skip_callers));
    TRY(act_on_names(profile, "--hide", &shaping->hide, hide));
    if (shaping->fold_recursion)
        profile_fold_recursion(profile);
    return nullptr;
}

struct error *shaping_apply(const struct shaping *shaping, struct profile *profile)
{
    profile_sort_timeline(profile);
    note_what_cannot_apply(shaping, profile);

    /* A graph that was saved reversed is turned back meanwhile, so that a caller means a caller. */
    bool ends_reversed = profile->facts.reversed != shaping->reverse;
    if (profile->facts.reversed)
        profile_reverse(profile);
    TRY(shape_from_roots(shaping, profile));
    if (ends_reversed)
        profile_reverse(profile);
    return profile_check(profile);
}
