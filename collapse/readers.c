/* The list of input formats. Those with a signature come before those known only by their shape. */
#include "collapse/reader.h"

extern const struct reader perf_stream_reader, svg_reader, measureme_reader, pprof_reader,
    perf_text_reader, bpftrace_reader, dtrace_reader, folded_reader;

const struct reader *const readers[] = {
    &perf_stream_reader, &svg_reader,    &measureme_reader, &pprof_reader, &perf_text_reader,
    &bpftrace_reader,    &dtrace_reader, &folded_reader,    nullptr,
};
