/* Choosing among perf events. */
#include "collapse/events.h"

#include "lib/profile/amount.h"

enum {
    MOST_LISTED = 8
};

static bool is_modifiers(struct slice text)
{
    for (size_t i = 0; i < text.size; i++)
        if (!strchr("ukhIGHpPSDWebRX", text.data[i]))
            return false;
    return true;
}

/* What follows the PMU of a hybrid CPU's kind of core, or the whole of any other name. */
static struct slice without_core(struct slice name)
{
    struct slice rest = name;
    struct slice unit = slice_split(&rest, '/');
    bool is_core = slice_equal(unit, SLICE("cpu")) || slice_starts_with(unit, SLICE("cpu_")) ||
                   slice_starts_with(unit, SLICE("armv")) ||
                   slice_starts_with(unit, SLICE("apple_"));
    return is_core && rest.size ? rest : name;
}

struct slice event_base_name(struct slice name)
{
    name = without_core(name);
    name = slice_split(&name, '/');
    name = slice_split(&name, ',');
    const char *colon = slice_find_last(name, ':');
    bool has_modifiers = colon && is_modifiers(slice_between(colon + 1, slice_end(name)));
    return has_modifiers ? slice_between(name.data, colon) : name;
}

bool event_is_clock(struct slice name)
{
    static const char *const clocks[] = {"cpu-clock", "task-clock", "wall-clock" /* libcflame's */};
    return slice_is_one_of(event_base_name(name), clocks, COUNT_OF(clocks));
}

static bool measures_cpu_time(struct slice name)
{
    static const char *const cycles[] = {"cycles", "cpu-cycles", "ref-cycles"};
    return event_is_clock(name) || slice_is_one_of(event_base_name(name), cycles, COUNT_OF(cycles));
}

/* Lists the events that are not kept. With `counted`, only those that have samples. */
static void add_others(struct buffer *out, const struct recorded_event *events, size_t count,
                       bool counted)
{
    size_t listed = 0;
    for (const struct recorded_event *event = events; event < events + count; event++) {
        if (event->kept || (counted && event->samples == 0) || ++listed > MOST_LISTED)
            continue;
        buffer_add_string(out, listed > 1 ? ", " : "");
        if (counted) {
            amount_add_count(out, event->samples);
            buffer_add_string(out, event->samples == 1 ? " sample of " : " samples of ");
        }
        buffer_add(out, event->name.size ? event->name : SLICE("an unnamed event"));
    }
    if (listed > MOST_LISTED)
        buffer_format(out, " and %zu more events", listed - MOST_LISTED);
}

static struct slice whole_name(struct slice name)
{
    return name;
}

/* Keeps the events whose `part` is `wanted`, and says whether there are any. */
static bool keep(struct recorded_event *events, size_t count, struct slice (*part)(struct slice),
                 struct slice wanted)
{
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        events[i].kept = slice_equal(part(events[i].name), wanted);
        any |= events[i].kept;
    }
    return any;
}

struct error *events_choose(struct recorded_event *events, size_t count, const char *filter)
{
    if (count == 0)
        return nullptr;
    if (!filter) {
        size_t chosen = 0;
        while (chosen < count && !measures_cpu_time(events[chosen].name))
            chosen++;
        keep(events, count, without_core, without_core(events[chosen % count].name));
        return nullptr;
    }
    if (keep(events, count, whole_name, slice_of(filter)) ||
        keep(events, count, event_base_name, slice_of(filter)))
        return nullptr;

    struct buffer others = {0};
    add_others(&others, events, count, false);
    struct error *error = error_new("--event-filter: there is no event '%s', only %s", filter,
                                    buffer_string(&others));
    buffer_deinit(&others);
    return error;
}

void events_describe(const struct recorded_event *events, size_t count, const char *filter,
                     struct profile *profile)
{
    struct slice name = SLICE("");
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (events[i].kept)
            name = kept++ ? event_base_name(events[i].name) : events[i].name;
    profile_set_fact(profile, FACT_EVENT, event_base_name(name));
    profile->facts.unit = event_is_clock(name) ? UNIT_NANOSECONDS : UNIT_EVENTS;

    struct buffer others = {0};
    add_others(&others, events, count, true);
    if (others.size)
        profile_note(profile, filter != nullptr, "kept the event %.*s and left out %s%s",
                     SLICE_ARGS(name), buffer_string(&others),
                     filter ? "" : "; --event-filter chooses another");
    buffer_deinit(&others);
}
