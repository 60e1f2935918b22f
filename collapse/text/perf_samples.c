/* Sorting perf's samples by event. */
#include "collapse/text/perf_samples.h"

#include <inttypes.h>

#include "collapse/events.h"
#include "lib/base/digits.h"
#include "lib/profile/merge.h"

static struct perf_lane *lane_for(struct perf_parser *parser, struct slice event, const char *at)
{
    uint32_t id = interner_add(&parser->events, event);
    ARRAY_EXTEND(&parser->lanes, (size_t)id + 1);
    if (!parser->lanes.items[id]) {
        struct perf_lane *lane = parser->lanes.items[id] = perf_lane_new(&parser->base);
        lane->first_offset = parser_offset(&parser->base, at);
        const char *filter = parser->base.options->event_filter;
        lane->is_ignored = filter && !slice_equal(event, slice_of(filter)) &&
                           !slice_equal(event_base_name(event), slice_of(filter));
    }
    return parser->lanes.items[id];
}

static struct perf_waits *waits_of(struct perf_parser *parser)
{
    if (!parser->waits.lane)
        parser->waits.lane = perf_lane_new(&parser->base);
    return &parser->waits;
}

/* Returns false if the header is a sample's. */
static bool add_side_record(struct perf_parser *parser, const struct perf_header *header)
{
    struct slice record = slice_trim_start(header->rest);
    if (slice_starts_with(record, SLICE("DEFERRED CALLCHAIN"))) {
        parser_fail(&parser->base, record.data,
                    error_new("the stacks are in two halves; run `perf script` without "
                              "--no-merge-callchains"));
        return true;
    }
    if (!slice_strip_prefix(&record, SLICE("PERF_RECORD_")))
        return false;
    parser->side_records++;
    uint64_t lost;
    if (slice_starts_with(record, SLICE("LOST")) &&
        slice_to_number(slice_take_last_word(&record), &lost))
        parser->lost += lost;
    else if (parser->base.options->wall_clock)
        perf_waits_take_record(waits_of(parser), header, record);
    return true;
}

void perf_add_record(struct perf_parser *parser, const struct perf_sample *sample)
{
    const struct perf_header *header = &sample->header;
    if (!parser->lane || !slice_equal(header->rest, parser->rest)) {
        if (add_side_record(parser, header))
            return;
        parser->rest = header->rest;
        parser->measure = perf_parse_measure(header->rest);
        parser->lane = lane_for(parser, parser->measure.event, header->rest.data);
        if (parser->measure.too_large)
            parser_fail(&parser->base, header->rest.data,
                        error_new("the period passes the limit of 2^64 - 1"));
    }
    if (UNLIKELY(parser->base.options->wall_clock) &&
        perf_waits_take_sample(waits_of(parser), sample, &parser->measure))
        return;

    struct perf_lane *lane = parser->lane;
    lane->samples++;
    if (lane->is_ignored)
        return;
    lane->has_periods |= parser->measure.has_period;
    lane->first_time = MIN(lane->first_time, header->time);
    lane->last_time = MAX(lane->last_time, header->time);
    parser_count(&parser->base, &lane->profile, perf_lane_locate(lane, sample, &parser->measure),
                 1);
}

/* One parser's share of one event. */
struct share {
    struct perf_parser *parser;
    struct perf_lane *lane;
    struct slice name;
    size_t event; /* its place among all the events */
};

struct census {
    ARRAY(struct share) shares;
    ARRAY(struct recorded_event) events; /* in the order of the input */
    uint64_t lost, side_records;
};

static int compare_shares(const void *a, const void *b)
{
    return COMPARE(((const struct share *)a)->lane->first_offset,
                   ((const struct share *)b)->lane->first_offset);
}

static void take_census(struct census *census, struct text_parser **parsers, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        struct perf_parser *parser = (struct perf_parser *)parsers[i];
        census->lost += parser->lost;
        census->side_records += parser->side_records;
        for (uint32_t id = 0; id < parser->lanes.count; id++)
            if (parser->lanes.items[id])
                ARRAY_PUSH(&census->shares, (struct share){parser, parser->lanes.items[id],
                                                           interner_key(&parser->events, id)});
    }
    ARRAY_SORT(&census->shares, compare_shares);
    for (size_t i = 0; i < census->shares.count; i++) {
        struct share *share = &census->shares.items[i];
        while (share->event < census->events.count &&
               !slice_equal(census->events.items[share->event].name, share->name))
            share->event++;
        if (share->event == census->events.count)
            ARRAY_PUSH(&census->events, (struct recorded_event){share->name});
        census->events.items[share->event].samples += share->lane->samples;
    }
}

static struct error *keep_chosen(const struct census *census, struct profile *summary)
{
    uint64_t first_time = UINT64_MAX, last_time = 0;
    bool has_periods = false;
    for (size_t i = 0; i < census->shares.count; i++) {
        const struct share *share = &census->shares.items[i];
        if (!census->events.items[share->event].kept)
            continue;
        first_time = MIN(first_time, share->lane->first_time);
        last_time = MAX(last_time, share->lane->last_time);
        has_periods |= share->lane->has_periods;
        if (share->lane->lacks_chains)
            profile_note(summary, false,
                         "samples have no call chains, so their stacks are one frame deep; "
                         "`perf record -g` or `--call-graph dwarf` records the callers");
        TRY(profile_merge(&share->parser->base.profile, &share->lane->profile));
    }
    summary->facts.duration = last_time > first_time ? last_time - first_time : 0;
    if (!has_periods)
        summary->facts.unit = UNIT_SAMPLES;
    else if (!summary->facts.text[FACT_EVENT])
        summary->facts.unit = UNIT_UNKNOWN;
    return nullptr;
}

static struct error *add_waits(struct perf_parser *parser, struct profile *summary)
{
    if (summary->facts.unit != UNIT_NANOSECONDS && !profile_is_empty(&parser->base.profile))
        return error_new("--wall needs the periods of cpu-clock or task-clock, to add waits to");
    summary->facts.unit = UNIT_NANOSECONDS;
    summary->facts.wall_clock = true;
    return perf_waits_finish(waits_of(parser), &parser->base.profile);
}

struct error *perf_settle(struct text_parser **parsers, unsigned count, struct profile *summary)
{
    const struct read_options *options = parsers[0]->options;
    struct census census = {0};
    take_census(&census, parsers, count);
    struct error *error =
        events_choose(census.events.items, census.events.count, options->event_filter);
    if (!error) {
        events_describe(census.events.items, census.events.count, options->event_filter, summary);
        error = keep_chosen(&census, summary);
    }
    if (!error && options->wall_clock)
        error = add_waits((struct perf_parser *)parsers[0], summary);

    profile_set_fact(summary, FACT_RECORDER, SLICE("perf"));
    summary->facts.has_samples = true;
    summary->facts.quality[QUALITY_LOST] = census.lost;
    if (census.lost)
        profile_note(summary, false, "perf lost %" PRIu64 " records while recording", census.lost);
    if (census.side_records)
        profile_note(summary, true, "%" PRIu64 " records are not samples", census.side_records);
    ARRAY_FREE(&census.shares);
    ARRAY_FREE(&census.events);
    return error;
}

void perf_parser_deinit(struct text_parser *base)
{
    struct perf_parser *parser = (struct perf_parser *)base;
    for (size_t i = 0; i < parser->lanes.count; i++)
        perf_lane_free(parser->lanes.items[i]);
    ARRAY_FREE(&parser->lanes);
    interner_deinit(&parser->events);
    perf_waits_deinit(&parser->waits);
}
