/* What cflame says when a recording is over. */
#pragma once

#include "cmd/session/recording.h"

/* The figures of a recording, from before any filter changed its profile. */
struct findings {
    const struct recording *recording;
    struct facts facts;
    uint64_t samples;
    char event[128]; /* the one that was kept, of those asked for */
    bool measures_time;
    uint64_t sampled_time; /* nanoseconds on a CPU, if it measures time */
    bool hides_python;     /* much of it is an interpreter whose functions do not show */
    bool has_notes;        /* the reader has said things of its own */
};

/* Also clears the profile's CPU time if the samples prove it too small: the system counts a child's
 * time only once its parent has waited for it. */
struct findings findings_of(const struct recording *recording, struct profile *profile);

/* Shows the figures, the diagnosis and, if they were `written`, the names of the outputs. */
void summary_show(const struct findings *findings, bool written);

/* Shows a line for each thing that would mislead a reader of the graph, with its remedy. */
void diagnosis_show(const struct findings *findings);
