/* Putting a profile's facts in pprof's terms. */
#include "render/pprof/description.h"

#include <inttypes.h>

#include "lib/base/clock.h"

enum {
    MOST_COMMENTS = FACT_TEXT_COUNT + QUALITY_COUNT + 6
};

bool pprof_has_counts(const struct pprof_encoder *encoder)
{
    const struct facts *facts = &encoder->profile->facts;
    /* Sums over several runs would mislead beside the mean weight of one. */
    bool of_one_run = facts->runs == 0 || (facts->runs == 1 && facts->baseline_runs == 1);
    return facts->has_samples && of_one_run && facts->unit != UNIT_SAMPLES &&
           !encoder->style.no_counts;
}

static const char *type_of(const struct profile *profile)
{
    const struct facts *facts = &profile->facts;
    const char *event = profile_fact(profile, FACT_EVENT).data;
    if (facts->unit == UNIT_SAMPLES)
        return "samples";
    if (facts->unit == UNIT_NANOSECONDS && facts->wall_clock)
        return "wall";
    if (facts->unit == UNIT_NANOSECONDS && (!*event || strstr(event, "-clock")))
        return "cpu";
    return facts->unit != UNIT_UNKNOWN && *event ? event : "weight";
}

static const char *unit_of(const struct facts *facts)
{
    bool pprof_knows = facts->unit == UNIT_NANOSECONDS || facts->unit == UNIT_BYTES;
    return pprof_knows && !facts->scale ? unit_names[facts->unit] : "count";
}

static Pprof__ValueType *new_type(struct pprof_tables *tables, const char *type, const char *unit)
{
    Pprof__ValueType value_type = PPROF__VALUE_TYPE__INIT;
    value_type.type = pprof_tables_string(tables, slice_of(type));
    value_type.unit = pprof_tables_string(tables, slice_of(unit));
    return PPROF_KEEP(tables, value_type);
}

/* The weight of one sample, or 0 if that is unknown. */
static uint64_t period_of(const struct profile *profile)
{
    const struct facts *facts = &profile->facts;
    if (facts->unit == UNIT_NANOSECONDS && facts->frequency)
        return SECOND / facts->frequency;
    struct tally total = profile->tree.total;
    return facts->has_samples && total.samples ? total.weight / total.samples : 0;
}

static void add_text(struct pprof_tables *tables, Pprof__Profile *message, const char *name,
                     const char *text)
{
    if (!*text)
        return;
    char *comment = memory_format(PPROF_FACT "%s=%s", name, text);
    message->comments[message->n_comments++] = pprof_tables_string(tables, slice_of(comment));
    free(comment);
}

static void add_number(struct pprof_tables *tables, Pprof__Profile *message, const char *name,
                       uint64_t number)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, number);
    add_text(tables, message, name, number ? text : "");
}

static void add_facts(struct pprof_tables *tables, bool with_quality, Pprof__Profile *message)
{
    const struct profile *profile = tables->encoder->profile;
    const struct facts *facts = &profile->facts;
    message->comments = arena_allocate(&tables->arena, MOST_COMMENTS * sizeof *message->comments);
    add_text(tables, message, "unit", unit_names[facts->unit]);
    add_number(tables, message, "scale", facts->scale);
    add_number(tables, message, "frequency", facts->frequency);
    add_number(tables, message, "wall_clock", facts->wall_clock);
    add_number(tables, message, "spans", facts->spans);
    add_number(tables, message, "reversed", facts->reversed);
    for (int i = 0; i < FACT_TEXT_COUNT; i++)
        add_text(tables, message, fact_text_names[i], profile_fact(profile, i).data);
    for (int i = 0; with_quality && i < QUALITY_COUNT; i++)
        add_number(tables, message, quality_names[i], facts->quality[i]);
}

void pprof_describe(struct pprof_tables *tables, bool with_quality, Pprof__Profile *message)
{
    const struct profile *profile = tables->encoder->profile;
    const struct pprof_style *style = &tables->encoder->style;
    message->period_type =
        new_type(tables, style->type ?: type_of(profile), style->unit ?: unit_of(&profile->facts));
    message->period = (int64_t)period_of(profile);
    message->start = (int64_t)profile->facts.start;
    message->duration = (int64_t)profile->facts.duration;

    /* The weight comes last, since that is the type that viewers show first. */
    message->sample_types = arena_allocate(&tables->arena, 2 * sizeof *message->sample_types);
    if (pprof_has_counts(tables->encoder))
        message->sample_types[message->n_sample_types++] = new_type(tables, "samples", "count");
    message->sample_types[message->n_sample_types++] = message->period_type;
    add_facts(tables, with_quality, message);
}
