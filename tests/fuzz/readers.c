/* The targets that read a file into a profile. */
#include "collapse/perf_stream/stream.h"
#include "lib/format/perf_trimmer.h"
#include "lib/format/svg_block.h"
#include "lib/record/preload_merger.h"
#include "tests/fuzz/properties.h"

#define RECORDED_ROOT "tests/data/fuzz/root"

static bool is_refusal(struct slice outcome)
{
    return slice_starts_with(outcome, SLICE("refused: "));
}

/* Only `outcome` may end in a refusal by its writer. A reader's refusal may name another line. */
static bool agrees(struct slice outcome, struct slice folded)
{
    if (is_refusal(folded))
        return is_refusal(outcome);
    return slice_strip_prefix(&outcome, folded) &&
           (outcome.size == 0 || (folded.size && is_refusal(outcome)));
}

/* Neither the size of the blocks nor the number of threads may change the result. */
void fuzz_text(struct trial *trial)
{
    static const char *const formats[] = {"perf-script", "dtrace", "bpftrace", "folded"};
    struct settings settings = choose_settings(trial);
    unsigned format = choose(trial, 3);
    settings.reading.format = format >= 4 ? formats[format - 4] : nullptr;
    settings.reading.options.block_size = trial->bytes.size + 16;
    check_file(trial, &settings, trial->bytes);

    struct trial in_blocks = {0};
    settings.reading.options.block_size = 16 + 3 * choose(trial, 5);
    settings.reading.options.threads = choose(trial, 4) == 15 ? 3 : 1; /* slow, and so seldom */
    settings.writer = writer_named("folded");
    check_file(&in_blocks, &settings, trial->bytes);
    MUST(agrees(buffer_slice(&trial->outcome), buffer_slice(&in_blocks.outcome)));
    buffer_deinit(&in_blocks.outcome);
}

static void check_format(struct trial *trial, const char *format)
{
    struct settings settings = choose_settings(trial);
    settings.reading.format = choose(trial, 1) ? format : nullptr;
    check_file(trial, &settings, trial->bytes);
}

void fuzz_pprof(struct trial *trial)
{
    check_format(trial, "pprof");
}

void fuzz_measureme(struct trial *trial)
{
    check_format(trial, "measureme");
}

/* Texts that each end in `separator` become texts that each follow their size. */
static void add_texts(struct buffer *out, struct slice texts, char separator)
{
    while (texts.size)
        svg_block_add_text(out, slice_split(&texts, separator));
}

/* Makes a data block of the facts and then the other sections' names and bodies. They come with
 * separators, since a change in length would seldom come with the change in size that it needs. */
static void add_block(struct buffer *block, struct slice texts)
{
    struct buffer facts = {0};
    add_texts(&facts, slice_split(&texts, '\xfe'), '\n');
    svg_block_add_section(block, SVG_SECTION_FACTS, &facts);
    add_texts(block, texts, '\xfe');
    buffer_deinit(&facts);
}

void fuzz_svg(struct trial *trial)
{
    enum {
        SEPARATED,
        WHOLE_FILE
    }; /* or else a block as it is */
    struct settings settings = choose_settings(trial);
    unsigned form = choose(trial, 2);
    struct buffer block = {0}, file = {0};
    if (form == SEPARATED)
        add_block(&block, trial->bytes);
    if (form != WHOLE_FILE)
        MUST_WORK(
            svg_block_pack(&file, form == SEPARATED ? buffer_slice(&block) : trial->bytes, 1));
    check_file(trial, &settings, form == WHOLE_FILE ? trial->bytes : buffer_slice(&file));
    buffer_deinit(&file);
    buffer_deinit(&block);
}

/* What a recorder does to the stream before the reader gets it. The caller frees the result. */
static struct buffer pass_through_recorder(struct slice bytes, size_t piece, bool is_preload)
{
    struct merger merger = {0};
    struct tributary tributary = {0};
    struct perf_trimmer trimmer;
    perf_trimmer_init(&trimmer);
    for (bool is_sound = true; is_sound && bytes.size; bytes = slice_skip(bytes, piece)) {
        if (is_preload) {
            is_sound = merger_feed(&merger, &tributary, slice_take(bytes, piece));
            merger_end_round(&merger);
        } else {
            struct error *error =
                perf_trimmer_feed(&trimmer, slice_take(bytes, piece), &merger.out);
            is_sound = !error;
            error_free(error);
        }
    }
    merger_end(&merger, &tributary);
    perf_trimmer_deinit(&trimmer);
    return merger.out;
}

/* As while recording: the stream comes in pieces, and a window is taken half way. */
static void check_stream(struct trial *trial, const struct settings *settings, struct slice bytes,
                         size_t piece)
{
    struct perf_stream_setup setup = {settings->reading.options, settings->detail};
    setup.keeps_whole = choose(trial, 1);
    struct perf_stream *stream = perf_stream_new(&setup);
    struct slice halves[] = {slice_take(bytes, bytes.size / 2), slice_skip(bytes, bytes.size / 2)};
    for (size_t i = 0; i < 2U + setup.keeps_whole; i++) {
        for (; i < 2 && halves[i].size; halves[i] = slice_skip(halves[i], piece))
            accepted(trial, perf_stream_feed(stream, 0, slice_take(halves[i], piece)));
        struct profile profile;
        profile_init(&profile, settings->detail);
        if (accepted(trial, i == 0   ? perf_stream_take(stream, 1000, &profile)
                            : i == 1 ? perf_stream_finish(stream, &profile)
                                     : perf_stream_recall(stream, &profile)))
            check_profile(trial, settings, &profile);
        profile_deinit(&profile);
    }
    perf_stream_free(stream);
}

void fuzz_perf(struct trial *trial)
{
    enum {
        AS_FILE,
        AS_STREAM,
        FROM_PERF,
        FROM_PRELOAD
    };
    struct settings settings = choose_settings(trial);
    settings.reading.format = "perf-data";
    settings.reading.options.perf_stream =
        (struct perf_stream_options){RECORDED_ROOT, RECORDED_ROOT "/kallsyms"};
    unsigned way = choose(trial, 2);
    size_t piece = 7 + 61 * choose(trial, 4);
    if (way == AS_FILE) {
        check_file(trial, &settings, trial->bytes);
    } else if (way == AS_STREAM) {
        check_stream(trial, &settings, trial->bytes, piece);
    } else {
        struct buffer passed = pass_through_recorder(trial->bytes, piece, way == FROM_PRELOAD);
        check_stream(trial, &settings, buffer_slice(&passed), piece);
        buffer_deinit(&passed);
    }
}
