/* A comparison, for programs. docs/diff.md lists the fields. */
#include <math.h>

#include "render/report/report.h"

static void add_figure(const struct comparison *comparison, struct json *json, const char *key,
                       double figure)
{
    json_real(json_key(json, key), figure / pow(10, comparison->profile.facts.scale));
}

static void add_change(const struct comparison *comparison, struct json *json, const char *key,
                       struct change change, enum verdict verdict)
{
    double difference = verdict == VERDICT_SAME ? 0 : change.after - change.before;
    json_open_object(json_key(json, key));
    add_figure(comparison, json, "before", change.before);
    add_figure(comparison, json, "after", change.after);
    add_figure(comparison, json, "change", difference);
    json_real(json_key(json, "percent"), change.before ? 100 * difference / change.before : NAN);
    add_figure(comparison, json, "noise", comparison->noise == NOISE_UNKNOWN ? NAN : change.noise);
    json_string(json_key(json, "verdict"), verdict_names[verdict]);
    json_close_object(json);
}

static void add_side(const struct comparison *comparison, struct json *json, enum side which)
{
    const struct comparison_side *side = &comparison->sides[which];
    json_open_object(json_key(json, which == SIDE_BEFORE ? "before" : "after"));
    json_string(json_key(json, "name"), comparison->settings.names[which] ?: "");
    json_number(json_key(json, "runs"), side->runs);
    add_figure(comparison, json, "whole", side->whole);
    json_real(json_key(json, "samples"),
              comparison->profile.facts.has_samples ? (double)side->samples : NAN);
    json_number(json_key(json, "lost"), side->lost);
    json_close_object(json);
}

static void add_gate(const struct comparison *comparison, struct json *json)
{
    if (!comparison->settings.has_limit) {
        json_null(json_key(json, "gate"));
        return;
    }
    const struct function_change *culprits[MOST_CULPRITS];
    bool failed = comparison_fails(comparison);
    size_t count = failed ? comparison_culprits(comparison, culprits) : 0;
    json_open_object(json_key(json, "gate"));
    json_real(json_key(json, "limit_percent"), 100 * comparison->settings.limit);
    json_bool(json_key(json, "failed"), failed);
    json_open_array(json_key(json, "responsible"));
    for (size_t i = 0; i < count; i++)
        json_text(json, culprits[i]->label);
    json_close_array(json);
    json_close_object(json);
}

void comparison_to_json(const struct comparison *comparison, const struct report_options *options,
                        struct json *json)
{
    static const char *const noise_models[] = {
        [NOISE_UNKNOWN] = "unknown",
        [NOISE_SAMPLING] = "sampling",
        [NOISE_BETWEEN_RUNS] = "between_runs",
    };
    json_open_object(json);
    facts_to_json(&comparison->profile, json);
    json_bool(json_key(json, "normalized"), comparison->settings.normalize);
    json_string(json_key(json, "noise_model"), noise_models[comparison->noise]);
    add_side(comparison, json, SIDE_BEFORE);
    add_side(comparison, json, SIDE_AFTER);
    add_change(comparison, json, "total", comparison->total, change_verdict(comparison->total));
    add_gate(comparison, json);

    json_open_array(json_key(json, "notes"));
    for (size_t i = 0; i < comparison->profile.notes.count; i++)
        if (!comparison->profile.notes.items[i].verbose)
            json_string(json, comparison->profile.notes.items[i].text);
    json_close_array(json);

    json_open_array(json_key(json, "functions"));
    for (size_t i = 0; i < MIN(comparison->functions.count, options->top ?: SIZE_MAX); i++) {
        const struct function_change *function = &comparison->functions.items[i];
        json_open_object(json);
        json_text(json_key(json, "name"), function->label);
        add_change(comparison, json, "self", function->self, function_self_verdict(function));
        add_change(comparison, json, "total", function->total, change_verdict(function->total));
        json_close_object(json);
    }
    json_close_array(json);
    json_close_object(json);
}
