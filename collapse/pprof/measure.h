/* Choosing among the sample types of a pprof file, and learning its facts. */
#pragma once

#include "collapse/pprof/source.h"

/* Where a sample's tally is among its values. */
struct pprof_measure {
    size_t weight;
    size_t samples;  /* only if the facts say that there are counts */
    uint64_t factor; /* from the file's unit to the profile's */
};

/* Takes the type that the event filter names, or else the one that pprof would show. Sets the
 * profile's facts, and notes the types that were left out. */
[[nodiscard]] struct error *pprof_choose_measure(struct pprof_source *source,
                                                 struct pprof_measure *measure);
