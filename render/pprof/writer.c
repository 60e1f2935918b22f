/* Writes a pprof file. */
#include "render/writer.h"

#include "lib/base/gzip.h"
#include "render/pprof/encoder.h"

static void require_detail([[maybe_unused]] const struct render_options *options,
                           struct profile_detail *detail)
{
    detail->threads = detail->lines = true;
}

static struct error *write_pprof(const struct profile *profile,
                                 [[maybe_unused]] const struct render_options *options,
                                 struct output *output)
{
    struct pprof_encoder encoder;
    TRY(pprof_encoder_init(&encoder, profile, (struct pprof_style){0}));
    struct buffer message = {0};
    pprof_encode(&encoder, 0, encoder.stacks.count, &message);
    pprof_encoder_deinit(&encoder);
    gzip_add(&output->buffer, buffer_slice(&message));
    buffer_deinit(&message);
    return nullptr;
}

const struct writer pprof_writer = {
    .name = "pprof", .suffix = ".pb.gz", .require = require_detail, .write = write_pprof};
