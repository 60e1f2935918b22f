/* From pprof's sample types and comments to a profile's facts. */
#include "collapse/pprof/measure.h"

#include <strings.h>

#include "lib/base/clock.h"
#include "lib/base/digits.h"

enum {
    MOST_SCALE = 19 /* decimal places that 64 bits can hold */
};

struct known_unit {
    const char *names[3]; /* in the singular */
    enum unit unit;
    uint64_t factor;
};

static const struct known_unit units[] = {
    {{"nanosecond", "ns"}, UNIT_NANOSECONDS, 1},
    {{"microsecond", "us", "μs"}, UNIT_NANOSECONDS, MICROSECOND},
    {{"millisecond", "ms"}, UNIT_NANOSECONDS, MILLISECOND},
    {{"second", "sec", "s"}, UNIT_NANOSECONDS, SECOND},
    {{"hour", "hr"}, UNIT_NANOSECONDS, 3600 * SECOND},
    {{"byte", "b"}, UNIT_BYTES, 1},
    {{"kilobyte", "kbyte", "kb"}, UNIT_BYTES, UINT64_C(1) << 10},
    {{"megabyte", "mbyte", "mb"}, UNIT_BYTES, UINT64_C(1) << 20},
    {{"gigabyte", "gbyte", "gb"}, UNIT_BYTES, UINT64_C(1) << 30},
    {{"terabyte", "tbyte", "tb"}, UNIT_BYTES, UINT64_C(1) << 40},
    {{"petabyte", "pbyte", "pb"}, UNIT_BYTES, UINT64_C(1) << 50},
};

static bool is_spelling_of(struct slice text, const char *name)
{
    size_t size = strlen(name);
    bool is_plural = size > 1 && text.size == size + 1 && (text.data[size] | ' ') == 's';
    return (text.size == size || is_plural) && strncasecmp(text.data, name, size) == 0;
}

/* Returns nullptr for a unit that is neither time nor memory. */
static const struct known_unit *find_unit(struct pprof_source *source, const Pprof__ValueType *type)
{
    struct slice text = pprof_string(source, type->unit);
    for (const struct known_unit *unit = units; unit < units + COUNT_OF(units); unit++)
        for (size_t i = 0; i < COUNT_OF(unit->names) && unit->names[i]; i++)
            if (is_spelling_of(text, unit->names[i]))
                return unit;
    return nullptr;
}

static struct slice type_name(struct pprof_source *source, size_t index)
{
    return pprof_string(source, source->message->sample_types[index]->type);
}

/* Returns the number of types if there is none of that name. */
static size_t find_type(struct pprof_source *source, struct slice name)
{
    size_t index = 0;
    while (index < source->message->n_sample_types && !slice_equal(type_name(source, index), name))
        index++;
    return index;
}

static size_t default_type(struct pprof_source *source)
{
    const Pprof__Profile *message = source->message;
    struct slice name = pprof_string(source, message->default_type);
    return MIN(name.size ? find_type(source, name) : SIZE_MAX, message->n_sample_types - 1);
}

/* Lists all types but two. The caller frees the result. */
static char *list_types(struct pprof_source *source, size_t skipped, size_t also_skipped)
{
    struct buffer list = {0};
    for (size_t i = 0; i < source->message->n_sample_types; i++)
        if (i != skipped && i != also_skipped)
            buffer_format(&list, "%s%.*s", list.size ? ", " : "", SLICE_ARGS(type_name(source, i)));
    return buffer_string(&list);
}

static void learn_type(struct pprof_source *source, struct pprof_measure *measure)
{
    const Pprof__Profile *message = source->message;
    struct facts *facts = &source->profile->facts;
    struct slice type = type_name(source, measure->weight);
    const struct known_unit *unit = find_unit(source, message->sample_types[measure->weight]);
    profile_set_fact(source->profile, FACT_EVENT, type);
    facts->has_samples = measure->samples < message->n_sample_types;
    facts->wall_clock = slice_equal(type, SLICE("wall"));
    facts->unit = measure->weight == measure->samples ? UNIT_SAMPLES : UNIT_EVENTS;
    facts->unit = unit ? unit->unit : facts->unit;
    measure->factor = unit ? unit->factor : 1;
}

static void learn_times(struct pprof_source *source)
{
    const Pprof__Profile *message = source->message;
    struct facts *facts = &source->profile->facts;
    facts->start = (uint64_t)MAX(message->start, 0);
    facts->duration = (uint64_t)MAX(message->duration, 0);
    const struct known_unit *unit =
        message->period_type ? find_unit(source, message->period_type) : nullptr;
    uint64_t period;
    if (message->period > 0 && unit && unit->unit == UNIT_NANOSECONDS &&
        !ckd_mul(&period, message->period, unit->factor))
        facts->frequency = (uint32_t)((SECOND + period / 2) / period);
}

/* Returns `count` if it is not there. */
static size_t index_of(struct slice name, const char *const *names, size_t count)
{
    size_t index = 0;
    while (index < count && !slice_equal(name, slice_of(names[index])))
        index++;
    return index;
}

/* Some facts are about the weights, and so are false if the counts were chosen instead. */
static void learn_fact(struct profile *profile, struct slice name, struct slice text,
                       bool has_weights)
{
    struct facts *facts = &profile->facts;
    uint64_t number = 0;
    slice_to_number(text, &number);
    size_t fact = index_of(name, fact_text_names, FACT_TEXT_COUNT);
    size_t quality = index_of(name, quality_names, QUALITY_COUNT);
    size_t unit = index_of(text, unit_names, UNIT_COUNT);
    bool is_weight = quality == QUALITY_OFF_CPU || quality == QUALITY_FILTERED;

    if (fact < FACT_TEXT_COUNT) {
        profile_set_fact(profile, fact, text);
    } else if (quality < QUALITY_COUNT && (has_weights || !is_weight)) {
        facts->quality[quality] = number;
    } else if (slice_equal(name, SLICE("frequency"))) {
        facts->frequency = (uint32_t)number;
    } else if (slice_equal(name, SLICE("wall_clock"))) {
        facts->wall_clock = number;
    } else if (slice_equal(name, SLICE("spans"))) {
        facts->spans = number;
    } else if (slice_equal(name, SLICE("reversed"))) {
        facts->reversed = number;
    } else if (slice_equal(name, SLICE("scale")) && has_weights) {
        facts->scale = MIN(number, MOST_SCALE);
    } else if (slice_equal(name, SLICE("unit")) && unit < UNIT_COUNT) {
        /* This starts the facts of a file of ours, which replace what its types suggest. */
        facts->unit = has_weights ? unit : UNIT_SAMPLES;
        facts->text[FACT_EVENT] = facts->frequency = 0;
    }
}

static void learn_comments(struct pprof_source *source, bool has_weights)
{
    for (size_t i = 0; i < source->message->n_comments; i++) {
        struct slice comment = pprof_string(source, source->message->comments[i]);
        if (slice_strip_prefix(&comment, SLICE(PPROF_FACT))) {
            struct slice name = slice_split(&comment, '=');
            learn_fact(source->profile, name, comment, has_weights);
        }
    }
}

struct error *pprof_choose_measure(struct pprof_source *source, struct pprof_measure *measure)
{
    size_t count = source->message->n_sample_types;
    if (count == 0)
        return error_new("the pprof data is damaged: it has no sample types");
    const char *filter = source->options->event_filter;
    size_t usual = default_type(source);
    size_t named = filter ? find_type(source, slice_of(filter)) : usual;
    measure->weight = named < count ? named : usual;
    measure->samples = find_type(source, SLICE("samples"));
    learn_type(source, measure);
    learn_times(source);
    learn_comments(source, measure->weight == usual);

    bool is_found = !filter || named < count ||
                    slice_equal(profile_fact(source->profile, FACT_EVENT), slice_of(filter));
    char *others = is_found ? list_types(source, measure->weight, measure->samples)
                            : list_types(source, count, count);
    struct error *error = nullptr;
    if (!is_found)
        error = error_new("--event-filter: there is no sample type '%s'; there are: %s", filter,
                          others);
    else if (*others)
        profile_note(source->profile, filter != nullptr,
                     "kept the sample type %.*s and left out %s%s",
                     SLICE_ARGS(type_name(source, measure->weight)), others,
                     filter ? "" : "; --event-filter chooses another");
    free(others);
    return error;
}
