/* The closing summary of a recording. */
#include "cmd/session/summary.h"

#include "cmd/message.h"
#include "lib/base/clock.h"
#include "lib/profile/amount.h"

enum {
    PERIODS_OF_NOISE = 3
};

/* An interpreter exports these functions, so they have names even when stripped. The first may run
 * as parts that have none. */
static bool hides_python(const struct profile *profile)
{
    string_id interpreter = interner_find(&profile->strings, SLICE("_PyEval_EvalFrameDefault"));
    string_id entry = interner_find(&profile->strings, SLICE("PyEval_EvalCode"));
    if (!interpreter && !entry)
        return false;
    for (frame_id frame = 1; frame < interner_count(&profile->frames); frame++)
        if (profile_frame(profile, frame)->kind == FRAME_JIT &&
            !(profile_frame(profile, frame)->flags & FRAME_UNNAMED))
            return false;
    bool *names = name_set_new(profile);
    names[interpreter ?: entry] = names[entry ?: interpreter] = true;
    bool *interpreted = profile_stacks_with(profile, names);
    uint64_t samples = 0;
    for (size_t node = 0; node < profile->tree.nodes.count; node++)
        samples += interpreted[node] ? profile->tree.nodes.items[node].self.samples : 0;
    free(interpreted);
    free(names);
    return samples > profile->tree.total.samples / 10;
}

struct findings findings_of(const struct recording *recording, struct profile *profile)
{
    struct facts *facts = &profile->facts;
    struct tally total = profile->tree.total;
    struct findings findings = {recording, .samples = total.samples};
    snprintf(findings.event, sizeof findings.event, "%.*s",
             SLICE_ARGS(profile_fact(profile, FACT_EVENT)));
    if (facts->unit == UNIT_NANOSECONDS)
        findings.sampled_time = total.weight - facts->quality[QUALITY_OFF_CPU];
    else if (!recording->request.event)
        findings.sampled_time = total.samples * (SECOND / facts->frequency);
    findings.measures_time = facts->unit == UNIT_NANOSECONDS || !recording->request.event;
    for (size_t i = 0; i < profile->notes.count; i++)
        findings.has_notes |= !profile->notes.items[i].verbose;

    uint64_t used = facts->quality[QUALITY_CPU_TIME];
    if (findings.sampled_time > used + used / 20 + PERIODS_OF_NOISE * SECOND / facts->frequency)
        facts->quality[QUALITY_CPU_TIME] = 0;
    findings.facts = *facts;
    findings.hides_python = hides_python(profile);
    return findings;
}

static void add_times(struct buffer *line, const struct findings *findings)
{
    uint64_t sampled = findings->sampled_time, used = findings->facts.quality[QUALITY_CPU_TIME];
    const struct recorder *recorder = &findings->recording->recorder;
    if (recorder->leaves_gaps) {
        buffer_add_string(line, ", covering ");
        amount_add_share(line, recorder->watched, recorder->offered);
        buffer_add_string(line, " of ");
        amount_add_time(line, findings->facts.duration);
        return;
    }
    if (findings->facts.wall_clock) {
        buffer_add_string(line, ", with threads running for ");
        amount_add_time(line, sampled);
        buffer_add_string(line, " and blocked for ");
        amount_add_time(line, findings->facts.quality[QUALITY_OFF_CPU]);
        return;
    }
    if (!findings->measures_time) {
        buffer_format(line, " of %s",
                      *findings->event ? findings->event : findings->recording->request.event);
        if (!used)
            return;
    }
    buffer_add_string(line, ", ");
    if (used && findings->measures_time) {
        amount_add_share(line, MIN(sampled, used), used);
        buffer_add_string(line, " of ");
    }
    amount_add_time(line, used ?: sampled);
    buffer_add_string(line, " of CPU time");
}

static void show_figures(const struct findings *findings)
{
    const uint64_t *quality = findings->facts.quality;
    struct buffer line = {0};
    amount_add_count(&line, findings->samples);
    buffer_add_string(&line, findings->samples == 1 ? " sample" : " samples");
    add_times(&line, findings);
    buffer_add_string(&line, "; ");
    if (quality[QUALITY_CHECKED]) {
        uint64_t checked = quality[QUALITY_CHECKED];
        amount_add_share(&line, checked - facts_truncated(&findings->facts), checked);
        buffer_add_string(&line, " of stacks complete, ");
    }
    amount_add_count(&line, quality[QUALITY_LOST]);
    message("%s lost", buffer_string(&line));
    buffer_deinit(&line);
}

static void show_outputs(const struct pipeline *pipeline)
{
    struct buffer names = {0};
    for (size_t i = 0; i < pipeline->destinations.count; i++) {
        const char *path = pipeline->destinations.items[i].path;
        if (strcmp(path, "-") != 0)
            buffer_format(&names, "%s%s", names.size ? ", " : "", path);
    }
    if (names.size)
        message("wrote %s", buffer_string(&names));
    buffer_deinit(&names);
}

void summary_show(const struct findings *findings, bool written)
{
    const struct recording *recording = findings->recording;
    if (recording->workload.status) {
        char *end = child_describe_end(recording->workload.status);
        message("%s %s", recording->workload.name, end);
        free(end);
    }
    if (recording->partial)
        message_error(error_new("the graph is partial: %s", recording->partial->message));
    show_figures(findings);
    diagnosis_show(findings);
    if (written)
        show_outputs(recording->pipeline);
}
