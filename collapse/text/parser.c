/* Running a text format's parsers. */
#include "collapse/text/parser.h"

#include <inttypes.h>

#include "lib/base/scan.h"
#include "lib/base/workers.h"
#include "lib/profile/amount.h"
#include "lib/profile/merge.h"

enum {
    /* A block stays in a core's own cache between being copied and being parsed. */
    USUAL_BLOCK_SIZE = 256 << 10,
    /* A block's first stacks have no others to share their callers with, so it should hold many. */
    MOST_BLOCK_SIZE = 4 << 20,
    /* No pipe or decompressor keeps more than this many busy. */
    MOST_PARSERS_FOR_A_STREAM = 4,
    LONGEST_QUOTE = 60,
};

struct run {
    const struct text_format *format;
    struct block_source source;
    struct text_parser **parsers;
    unsigned count;
    unsigned stride; /* between the parsers that are being joined */
};

bool text_take_last_line(struct slice *text, struct slice *line)
{
    if (!slice_ends_with(*text, SLICE("\n")))
        text->size -= scan_last_line(*text).size;
    *line = scan_last_line(*text);
    text->size -= line->size;
    slice_strip_suffix(line, SLICE("\n"));
    return text->size > 0;
}

/* Counting every line would take as long as parsing it, so only the first block has numbers. */
static size_t line_number(const struct text_parser *parser, const char *at)
{
    if (parser->block.offset)
        return 0;
    size_t number = 1;
    for (const char *byte = parser->block.text.data; byte < at; byte++)
        number += *byte == '\n';
    return number;
}

static char *describe_place(size_t number, uint64_t offset)
{
    return number ? memory_format("line %zu", number) : memory_format("byte %" PRIu64, offset);
}

void parser_skip(struct text_parser *parser, struct slice line)
{
    struct skipped_lines *skipped = &parser->skipped;
    uint64_t offset = parser_offset(parser, line.data);
    if (skipped->count++ && skipped->offset < offset)
        return;
    skipped->offset = offset;
    skipped->number = line_number(parser, line.data);
    skipped->text.size = 0;
    buffer_add(&skipped->text, slice_take(slice_trim(line), LONGEST_QUOTE));
}

void parser_fail(struct text_parser *parser, const char *at, struct error *error)
{
    if (parser->error) {
        error_free(error);
        return;
    }
    char *place = describe_place(line_number(parser, at), parser_offset(parser, at));
    parser->error = error_context(error, "%s", place);
    free(place);
}

bool parser_check_depth(struct text_parser *parser, const char *at, size_t depth)
{
    if (depth > MOST_FRAMES)
        parser_fail(parser, at, error_new("the stack passes the limit of 65,535 frames"));
    return depth <= MOST_FRAMES;
}

static void note_skipped(const struct run *run, struct profile *profile)
{
    struct skipped_lines *first = nullptr;
    uint64_t count = 0;
    for (unsigned i = 0; i < run->count; i++) {
        struct skipped_lines *skipped = &run->parsers[i]->skipped;
        count += skipped->count;
        if (skipped->count && (!first || skipped->offset < first->offset))
            first = skipped;
    }
    if (!first)
        return;
    struct buffer amount = {0};
    amount_add_count(&amount, count);
    char *place = describe_place(first->number, first->offset);
    profile_note(profile, false, "%s: skipped %s unreadable %s at %s: %s", run->source.input->name,
                 buffer_string(&amount), count == 1 ? "line" : "lines, the first", place,
                 buffer_string(&first->text));
    free(place);
    buffer_deinit(&amount);
}

static void parse_blocks(void *context, unsigned index)
{
    struct run *run = context;
    struct text_parser *parser = run->parsers[index];
    while (!(parser->error = blocks_next(&run->source, &parser->block)) &&
           parser->block.text.size) {
        run->format->parse(parser, parser->block.text);
        if (parser->error || (parser->error = profile_check(&parser->profile))) {
            blocks_stop(&run->source);
            break;
        }
    }
    buffer_deinit(&parser->block.storage);
}

static void join_pair(void *context, unsigned index)
{
    struct run *run = context;
    struct text_parser **pair = run->parsers + (size_t)index * 2 * run->stride;
    pair[0]->error = profile_merge(&pair[0]->profile, &pair[run->stride]->profile);
}

static struct error *take_error(const struct run *run)
{
    struct error *error = nullptr;
    for (unsigned i = 0; i < run->count; i++) {
        error = error_first(error, run->parsers[i]->error);
        run->parsers[i]->error = nullptr;
    }
    return error;
}

/* Puts the moments in the order of the input, and gives them back their times. */
static void restore_times(const struct run *run, struct profile *profile)
{
    profile_sort_timeline(profile);
    size_t *next = memory_zeroed(run->count, sizeof *next);
    unsigned owner = 0;
    for (size_t i = 0; i < profile->timeline.count; i++) {
        struct moment *moment = &profile->timeline.items[i];
        for (;; owner = (owner + 1) % run->count) {
            const struct text_parser *parser = run->parsers[owner];
            const struct turn_time *times = parser->times.items;
            while (next[owner] < parser->times.count && times[next[owner]].turn < moment->time)
                next[owner]++;
            if (next[owner] < parser->times.count && times[next[owner]].turn == moment->time)
                break;
        }
        moment->time = run->parsers[owner]->times.items[next[owner]].time;
    }
    free(next);
}

/* Of their own facts, the parsers have only the scale and some quality counts. */
static void adopt_facts(struct profile *profile, const struct profile *summary)
{
    struct facts facts = summary->facts;
    facts.scale = profile->facts.scale;
    for (int i = 0; i < FACT_TEXT_COUNT; i++)
        facts.text[i] = profile_import_string(profile, summary, facts.text[i]);
    for (int i = 0; i < QUALITY_COUNT; i++)
        facts.quality[i] += profile->facts.quality[i];
    profile->facts = facts;
}

static void count_unnamed(struct profile *profile)
{
    for (size_t i = 1; i < profile->tree.nodes.count; i++) {
        const struct node *node = &profile->tree.nodes.items[i];
        if (node->self.samples && (profile_frame(profile, node->label)->flags & FRAME_UNNAMED))
            profile->facts.quality[QUALITY_UNNAMED] += node->self.samples;
    }
}

static struct error *parse_and_join(struct run *run, struct profile *profile)
{
    workers_run(run->count, parse_blocks, run);
    TRY(take_error(run));
    note_skipped(run, profile);
    if (run->format->settle)
        TRY(run->format->settle(run->parsers, run->count, profile));
    for (run->stride = 1; run->stride < run->count; run->stride *= 2) {
        workers_run((run->count + run->stride - 1) / (2 * run->stride), join_pair, run);
        TRY(take_error(run));
    }
    restore_times(run, &run->parsers[0]->profile);
    adopt_facts(&run->parsers[0]->profile, profile);
    TRY(profile_merge(profile, &run->parsers[0]->profile));
    if (profile->facts.has_samples)
        count_unnamed(profile);
    return nullptr;
}

static unsigned count_parsers(const struct block_source *source, const struct read_options *options)
{
    const struct input *input = source->input;
    if (options->wall_clock)
        return 1;
    if (!input->size && !input->ended)
        return MIN(options->threads, MOST_PARSERS_FOR_A_STREAM);
    /* Each parser takes a smaller part of the work off the others, and adds a profile to join. */
    uint64_t blocks = (input->size ?: input->ahead.size) / source->block_size;
    unsigned count = 1;
    while (count < options->threads && (uint64_t)4 * count * count <= blocks)
        count++;
    return count;
}

struct error *text_read(const struct text_format *format, const void *context, struct input *input,
                        const struct read_options *options, struct profile *profile)
{
    struct run run = {.format = format};
    run.source = (struct block_source){
        .input = input,
        .block_size = options->block_size ?: USUAL_BLOCK_SIZE,
        .most_block_size = options->block_size ?: MOST_BLOCK_SIZE,
        .most_lines = (size_t)4 * MOST_FRAMES, /* a frame may have lines of source beneath it */
        .last_boundary = format->last_boundary,
        .context = context,
    };
    blocks_init(&run.source);
    run.count = count_parsers(&run.source, options);
    run.parsers = memory_new(run.count, sizeof *run.parsers);
    for (unsigned i = 0; i < run.count; i++) {
        struct text_parser *parser = run.parsers[i] = memory_zeroed(1, format->parser_size);
        parser->options = options;
        parser->context = context;
        profile_init(&parser->profile, profile->detail);
    }

    struct error *error = parse_and_join(&run, profile);

    for (unsigned i = 0; i < run.count; i++) {
        format->deinit(run.parsers[i]);
        profile_deinit(&run.parsers[i]->profile);
        buffer_deinit(&run.parsers[i]->skipped.text);
        ARRAY_FREE(&run.parsers[i]->times);
        free(run.parsers[i]);
    }
    free(run.parsers);
    blocks_deinit(&run.source);
    return error;
}
