/* Deciding what becomes of each event. */
#include "collapse/perf_stream/selection.h"

static bool is_software(const struct perf_attribute *attribute, enum perf_software_event event)
{
    return attribute->source == PERF_SOURCE_SOFTWARE && attribute->config == event;
}

static bool has_switches_and_clock(struct description *description)
{
    bool has_switches = false, has_clock = false;
    for (size_t i = 0; i < description->events.attributes.count; i++) {
        has_switches |=
            !!(description->events.attributes.items[i].flags & PERF_FLAG_CONTEXT_SWITCH);
        has_clock |= event_is_clock(slice_of(description_event_name(description, i)));
    }
    return has_switches && has_clock;
}

static int use_of(struct selection *selection, const struct perf_attribute *attribute,
                  struct slice name)
{
    if (is_software(attribute, PERF_SOFTWARE_DUMMY))
        return USE_NOTHING;
    if (selection->is_wall_clock && (is_software(attribute, PERF_SOFTWARE_CONTEXT_SWITCHES) ||
                                     slice_equal(name, SLICE("sched:sched_switch"))))
        return USE_BLOCKING_STACK;
    uint32_t id = interner_add(&selection->names, name.size ? name : SLICE("unnamed"));
    if (id > selection->events.count)
        ARRAY_PUSH(&selection->events,
                   (struct recorded_event){interner_key(&selection->names, id)});
    return (int)id - 1;
}

struct error *selection_extend(struct selection *selection, struct description *description,
                               struct event_uses *uses)
{
    const struct perf_attribute *attributes = description->events.attributes.items;
    size_t count = description->events.attributes.count;
    selection->is_wall_clock |= selection->wants_wall_clock && has_switches_and_clock(description);
    for (size_t i = uses->by_event.count; i < count; i++)
        ARRAY_PUSH(&uses->by_event, use_of(selection, &attributes[i],
                                           slice_of(description_event_name(description, i))));
    TRY(events_choose(selection->events.items, selection->events.count, selection->filter));

    for (size_t i = 0; i < count; i++) {
        int use = uses->by_event.items[i];
        if (use < 0 || !selection->events.items[use].kept)
            continue;
        if (attributes[i].flags & PERF_FLAG_FREQUENCY)
            selection->frequency = (uint32_t)attributes[i].period;
        /* Nanoseconds of waiting cannot be added to anything else. */
        selection->is_wall_clock &= event_is_clock(selection->events.items[use].name);
    }
    return nullptr;
}

void selection_describe(struct selection *selection, struct profile *profile)
{
    if (selection->events.count == 0)
        return;
    events_describe(selection->events.items, selection->events.count, selection->filter, profile);
    profile->facts.frequency = selection->frequency;
    profile->facts.wall_clock = selection->is_wall_clock;
    if (selection->wants_wall_clock && !selection->is_wall_clock)
        profile_note(profile, false,
                     "blocked time is not counted: that takes `perf record -e cpu-clock "
                     "-e context-switches/period=1/ --switch-events`");
    for (size_t i = 0; i < selection->events.count; i++)
        selection->events.items[i].samples = 0;
}

void selection_deinit(struct selection *selection)
{
    interner_deinit(&selection->names);
    ARRAY_FREE(&selection->events);
}
