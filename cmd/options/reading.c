/* The options that say how input is read. */
#include "cmd/options/shared.h"
#include "cmd/session/pipeline.h"

#define FIELD(name) offsetof(struct pipeline, name)

static const struct option options[] = {
    {"input-format", 0, "NAME", "read this format, whatever the content suggests", option_string,
     FIELD(reading.format)},
    {"event-filter", 0, "EVENT", "keep this event, when there are several", option_string,
     FIELD(reading.options.event_filter)},
    {"wall", 0, nullptr, "count blocked time too, from perf's switch events", option_flag,
     FIELD(reading.options.wall_clock)},
    {"symfs", 0, "DIR", "find the recorded machine's files under this folder", option_string,
     FIELD(reading.options.perf_stream.symfs)},
    {"kallsyms", 0, "FILE", "name kernel frames from this copy of /proc/kallsyms", option_string,
     FIELD(reading.options.perf_stream.kallsyms)},
    {"no-differential", 0, nullptr, "take only the last number of a folded line as a count",
     option_flag, FIELD(reading.options.no_differential)},
    {"span-arguments", 0, nullptr, "tell a measureme file's spans apart by their arguments",
     option_flag, FIELD(reading.options.span_arguments)},
    {"nthreads", 'n', "N", "work on this many threads (default: one a core)", option_number,
     FIELD(threads), .least = 1, .most = 1024},
};

const struct option_group reading_options = OPTION_GROUP("Input", options);
