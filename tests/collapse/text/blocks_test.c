/* However text is cut into blocks and shared among threads, it gives the stacks that it was made
 * from, in their order. */
#include <criterion/criterion.h>
#include <unistd.h>

#include "collapse/reader.h"
#include "lib/base/blocks.h"
#include "lib/base/scan.h"
#include "tests/support/profiles.h"

extern const struct reader perf_text_reader, dtrace_reader, bpftrace_reader, folded_reader;

enum {
    SAMPLES = 300,
    DEEPEST = 40,
};

struct sample {
    const char *thread;
    const char *frames[DEEPEST]; /* from the root */
    unsigned depth, weight;
    uint32_t noise;
};

typedef void sample_printer(struct buffer *text, const struct sample *sample);

static void print_perf(struct buffer *text, const struct sample *sample)
{
    if (sample->noise % 7 == 0)
        buffer_add_string(text,
                          "a  7 1.000000: 5 page-faults: \n\t              10 fault (/x)\n\n");
    buffer_format(text, "%s  7 1.000000: %10u cycles: \n", sample->thread, sample->weight);
    for (unsigned i = sample->depth; i-- > 0;)
        buffer_format(text, "\t%16x %s+0x%x (/bin/x)\n%s", i, sample->frames[i],
                      i + 1 == sample->depth ? sample->noise % 9 : 1,
                      sample->noise % 5 ? "" : "  x.c:1\n");
    buffer_add_string(text, sample->noise % 3 ? "\n" : "");
}

static void print_dtrace(struct buffer *text, const struct sample *sample)
{
    buffer_format(text, "\n  %-20s\n", sample->thread);
    for (unsigned i = sample->depth; i-- > 0;)
        buffer_format(text, "              %s+0x%x\n", sample->frames[i], sample->noise % 9);
    buffer_format(text, "%17u\n", sample->weight);
}

static void print_bpftrace(struct buffer *text, const struct sample *sample)
{
    buffer_add_string(text, "@[\n");
    for (unsigned i = sample->depth; i-- > 0;)
        buffer_format(text, "    %s+%u\n", sample->frames[i], sample->noise % 9);
    buffer_format(text, ", %s]: %u\n", sample->thread, sample->weight);
}

static void add_path(struct buffer *text, const struct sample *sample)
{
    buffer_add_string(text, sample->thread);
    for (unsigned i = 0; i < sample->depth; i++)
        buffer_format(text, ";%s", sample->frames[i]);
}

static void print_folded(struct buffer *text, const struct sample *sample)
{
    add_path(text, sample);
    buffer_format(text, " %u\n", sample->weight);
}

/* Like real samples, each keeps some callers of the last. */
static void next_sample(struct sample *sample, uint64_t *state)
{
    static const char *const threads[] = {"a", "io", "dd"};
    static const char *const names[] = {"m`f", "m`ff", "m`f.cold", "m`Long<name, of_some>::length"};
    sample->thread = threads[random_below(state, COUNT_OF(threads))];
    sample->depth = random_below(state, sample->depth + 1);
    for (uint32_t more = random_below(state, 30); more-- > 0 && sample->depth < DEEPEST;)
        sample->frames[sample->depth++] = names[random_below(state, COUNT_OF(names))];
    sample->weight = 1 + random_below(state, 1000);
    sample->noise = random_below(state, 1000);
}

static void read_text(const struct reader *reader, FILE *file, struct read_options options,
                      struct profile *profile)
{
    struct input input;
    input_adopt(&input, dup(fileno(file)), "text");
    profile_init(profile, (struct profile_detail){.timeline = true});
    expect_success(reader->read(&input, &options, profile));
    input_close(&input);
}

static void check_every_split(const struct reader *reader, sample_printer *print)
{
    struct profile expected;
    profile_init(&expected, (struct profile_detail){0});
    struct buffer text = {0}, path = {0};
    struct sample sample = {0};
    unsigned weights[SAMPLES];
    uint64_t state = 7;
    for (size_t i = 0; i < SAMPLES; i++) {
        next_sample(&sample, &state);
        print(&text, &sample);
        path.size = 0;
        add_path(&path, &sample);
        add_stack(&expected, buffer_string(&path), weights[i] = sample.weight);
    }
    char *folded = written_as(&expected, "folded");
    FILE *file = tmpfile();
    cr_assert_eq(write(fileno(file), text.data, text.size), (ssize_t)text.size);

    static const unsigned thread_counts[] = {1, 2, 7};
    for (size_t round = 0, size = 1; size < text.size; round++, size += size / 6 + 1) {
        struct profile profile;
        struct read_options options = {.threads = thread_counts[round % 3], .block_size = size};
        lseek(fileno(file), 0, SEEK_SET);
        read_text(reader, file, options, &profile);
        expect_folded(&profile, folded);
        cr_assert_eq(profile.timeline.count, SAMPLES);
        for (size_t i = 0; i < SAMPLES; i++)
            cr_assert_eq(profile.timeline.items[i].weight, weights[i]);
        profile_deinit(&profile);
    }
    fclose(file);
    free(folded);
    buffer_deinit(&text);
    buffer_deinit(&path);
    profile_deinit(&expected);
}

Test(text_blocks, perf)
{
    check_every_split(&perf_text_reader, print_perf);
}

Test(text_blocks, dtrace)
{
    check_every_split(&dtrace_reader, print_dtrace);
}

Test(text_blocks, bpftrace)
{
    check_every_split(&bpftrace_reader, print_bpftrace);
}

Test(text_blocks, folded)
{
    check_every_split(&folded_reader, print_folded);
}

/* `format` takes the line's number. */
static void open_lines(struct input *input, const char *format, int count)
{
    FILE *file = tmpfile();
    cr_assert(file);
    int fd = dup(fileno(file));
    fclose(file);
    for (int i = 0; i < count; i++)
        dprintf(fd, format, i);
    lseek(fd, 0, SEEK_SET);
    input_adopt(input, fd, "text");
}

Test(text_blocks, a_file_that_shrinks_is_an_error)
{
    struct input input;
    open_lines(&input, "main;bake %d\n", 1000);
    cr_assert_eq(ftruncate(input.fd, 6000), 0);

    struct profile profile;
    profile_init(&profile, (struct profile_detail){0});
    struct read_options options = {.threads = 2, .block_size = 1000};
    expect_failure(folded_reader.read(&input, &options, &profile), "shrank");
    profile_deinit(&profile);
    input_close(&input);
}

static size_t after_last_line([[maybe_unused]] const void *context, struct slice text)
{
    return scan_through_last(text, '\n');
}

Test(text_blocks, long_records_make_blocks_grow_to_a_limit)
{
    struct input input;
    open_lines(&input, "%0700d\n", 100);
    struct block_source source = {&input, 1000, 4000, 1, after_last_line};
    blocks_init(&source);

    struct block block = {0};
    int lines = 0;
    do {
        expect_success(blocks_next(&source, &block));
        for (struct slice rest = block.text; rest.size; lines++)
            cr_assert_eq(strtol(slice_split(&rest, '\n').data, nullptr, 10), lines);
    } while (block.text.size);
    cr_assert_eq(lines, 100);
    cr_assert_eq(source.block_size, 4000);
    buffer_deinit(&block.storage);
    blocks_deinit(&source);
    input_close(&input);
}
