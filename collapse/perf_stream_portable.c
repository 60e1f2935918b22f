/* Takes the place of collapse/perf_stream/ in the build that has no elfutils. */
#include "collapse/reader.h"

static bool recognise(struct slice head)
{
    return slice_starts_with(head, SLICE("PERFILE2"));
}

static struct error *refuse([[maybe_unused]] struct input *input,
                            [[maybe_unused]] const struct read_options *options,
                            [[maybe_unused]] struct profile *profile)
{
    return error_new("this build cannot read perf.data; on the machine that recorded it, run "
                     "`cflame-render perf.data -o graph.svg` or `perf script`, and read that here");
}

const struct reader perf_stream_reader = {"perf-data", recognise, refuse};
