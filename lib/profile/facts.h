/* What is known about a profile as a whole: what was measured, and how far to trust it. */
#pragma once

#include "lib/base/compiler.h"

typedef uint32_t string_id; /* 0 is the empty string */

enum unit {
    UNIT_UNKNOWN, /* folded text does not say */
    UNIT_SAMPLES,
    UNIT_NANOSECONDS,
    UNIT_EVENTS, /* of the profile's event: cycles, page faults... */
    UNIT_BYTES,
    UNIT_COUNT,
};

/* Counts of samples unless they say otherwise. They add up when profiles are merged. */
enum quality {
    QUALITY_LOST,    /* never reached us */
    QUALITY_CHECKED, /* known to be either complete or truncated; 0 for most text */
    /* Truncated, by cause: */
    QUALITY_CUT_STACK_COPY,  /* deeper than the copy of the stack */
    QUALITY_CUT_NO_RULE,     /* at code with neither unwind rules nor a frame pointer */
    QUALITY_CUT_NO_MODULE,   /* at an address in no file that could be read */
    QUALITY_CUT_CHAIN_LIMIT, /* at the kernel's or the recorder's limit on frames */
    QUALITY_CUT_NO_STACK,    /* the sample had no user stack */
    QUALITY_UNNAMED,         /* the running function has no name */
    QUALITY_CPU_TIME,        /* nanoseconds that the target really ran, by the OS; 0 if unknown */
    QUALITY_OFF_CPU,         /* the weight that is blocked time */
    QUALITY_FILTERED,        /* the weight that filters removed */
    QUALITY_COUNT,
};

enum fact_text {
    FACT_COMMAND,  /* the program; its arguments only on request */
    FACT_EVENT,    /* as the recorder names it */
    FACT_RECORDER, /* perf, dtrace... */
    FACT_PARTIAL,  /* why the recording stopped early, if it did */
    FACT_TEXT_COUNT,
};

struct facts {
    string_id text[FACT_TEXT_COUNT];
    enum unit unit;
    unsigned scale;     /* weights are in units of 10^-scale */
    bool has_samples;   /* if not, a tally's `samples` only shows that its stack occurred */
    bool wall_clock;    /* weights include blocked time */
    bool spans;         /* samples count timed calls, so weights are exact and not estimates */
    bool differential;  /* the profile has a baseline column */
    bool reversed;      /* stacks run from the leaf to the root */
    uint32_t frequency; /* samples a second asked for; 0 if unknown */
    uint64_t start;     /* nanoseconds since 1970; 0 if unknown */
    uint64_t duration;  /* nanoseconds; 0 if unknown */
    uint64_t quality[QUALITY_COUNT];
    /* In a comparison, weights are the mean of a run while samples are summed over this many. The
     * baseline's is a fraction if it was normalised. Otherwise both are 0. */
    double runs, baseline_runs;
};

/* Names for files and reports. Stored files depend on them. */
extern const char *const unit_names[UNIT_COUNT];
extern const char *const quality_names[QUALITY_COUNT];
extern const char *const fact_text_names[FACT_TEXT_COUNT];

/* Samples whose stacks were truncated, for any cause. */
uint64_t facts_truncated(const struct facts *facts);
