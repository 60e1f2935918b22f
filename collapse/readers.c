/* The list of input formats. Those with a signature come before those known only by their shape. */
#include "collapse/reader.h"

// clang-format off
#define X(name) extern const struct reader name __attribute__((weak));
#define LIST                                                                                       \
    X(perf_stream_reader)                                                                          \
    X(svg_reader) X(measureme_reader) X(pprof_reader) X(perf_text_reader) X(bpftrace_reader)       \
        X(dtrace_reader) X(folded_reader)
LIST
#undef X
#define X(name) &(name),
    static const struct reader *const all[] = {LIST};
const struct reader *readers[COUNT_OF(all) + 1];
__attribute__((constructor)) static void list_readers(void)
{
    for (size_t i = 0, count = 0; i < COUNT_OF(all); i++)
        if (all[i])
            readers[count++] = all[i];
}
