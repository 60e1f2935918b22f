/* Reads `perf script` output: finds its records, each a header and then the lines of a chain. */
#include "collapse/text/perf_samples.h"
#include "lib/base/byte_order_mark.h"
#include "lib/base/digits.h"
#include "lib/base/scan.h"

/* The surest sign of a header in this input, as its start shows. Any line that a chain follows is
 * tried for the next weaker sign too. */
enum layout {
    LAYOUT_UNKNOWN,
    LAYOUT_TIMED,
    LAYOUT_EVENT, /* no time, but an event */
    LAYOUT_CHAIN, /* neither: only the chain below, which may have no header at all */
    LAYOUT_FLAT,  /* nor a chain: every line ends in a location */
};

/* Copying text around loses its tabs and its indentation. */
static bool starts_chain(struct slice text)
{
    struct slice line = slice_split(&text, '\n');
    struct perf_header header;
    return perf_is_frame(line) && (line.data[0] == '\t' || !perf_split_at_time(line, &header));
}

static bool is_header(enum layout layout, struct slice line, struct perf_header *header)
{
    if (line.size == 0 || line.data[0] == '\t')
        return false;
    if (perf_split_at_time(line, header))
        return true;
    if (layout == LAYOUT_EVENT && line.data[0] != '#' && perf_split_at_event(line, header))
        /* A warning, or a frame's symbol, may also hold a word that ends in a colon. */
        return perf_parse_task(header->task).tid != TASK_UNKNOWN ||
               slice_ends_with(line, SLICE(": ")) || perf_find_location(header->rest).size;
    if (layout != LAYOUT_FLAT || perf_find_location(line).size == 0)
        return false;
    perf_split_bare(line, header);
    return true;
}

static bool is_header_of_chain(enum layout layout, struct slice line, struct perf_header *header)
{
    if (layout != LAYOUT_CHAIN)
        return line.data[0] != '\t' && perf_split_at_event(line, header) &&
               (layout == LAYOUT_EVENT || perf_parse_task(header->task).tid != TASK_UNKNOWN);
    perf_split_bare(line, header);
    return true;
}

/* `-F +srccode` quotes the program's text as "|LINE  TEXT". */
static bool is_remark(struct slice line)
{
    if (slice_strip_prefix(&line, SLICE("|")))
        return slice_take_digits(&line, 10).size > 0;
    return slice_starts_with(line, SLICE("#")) || slice_starts_with(line, SLICE("PERF_RECORD_"));
}

/* Takes the lines up to the next blank line or header. */
static struct slice take_chain(enum layout layout, struct slice *text)
{
    const char *start = text->data;
    for (;;) {
        *text = slice_skip(*text, scan_marked_lines(*text, '\t'));
        if (LIKELY(text->size == 0 || text->data[0] == '\n'))
            break;
        struct slice rest = *text;
        struct slice line = skip_byte_order_mark(slice_split(&rest, '\n'));
        struct perf_header header;
        bool is_blank = slice_trim(line).size == 0 && !slice_starts_with(line, SLICE("\t"));
        if (is_blank || is_remark(line) || is_header(layout, line, &header))
            break;
        *text = rest;
    }
    return slice_between(start, text->data);
}

static bool ends_with_module(struct slice line)
{
    line = slice_trim(line);
    const char *open = slice_find_last(line, '(');
    return slice_ends_with(line, SLICE(")")) && open && open > line.data && open[-1] == ' ';
}

/* For the input's last sample, whose last line has no end. An editor may have left it so, but a
 * line that lacks the module that others have was cut, and so were the callers after it. */
static void check_last_sample(struct text_parser *parser, struct perf_sample *sample)
{
    struct slice last = scan_last_line(sample->chain);
    struct slice others = slice_between(sample->chain.data, last.data);
    bool has_modules = others.size == 0;
    while (others.size && !has_modules)
        has_modules = ends_with_module(slice_split(&others, '\n'));
    bool is_source = last.data[0] == ' ' && !perf_is_frame(last);
    if (is_source || !has_modules || ends_with_module(last))
        return;
    sample->chain.size -= last.size;
    sample->is_cut = true;
    profile_note(&parser->profile, false,
                 "the input ends in the middle of a sample, which is marked [truncated]");
}

static bool is_whole_header(struct slice line)
{
    line = slice_trim(line);
    return slice_ends_with(line, SLICE(":")) || ends_with_module(line);
}

/* Takes one record, or one line that starts none. */
static void parse_record(struct perf_parser *parser, enum layout layout, struct slice *text)
{
    struct slice record = *text = skip_byte_order_mark(*text);
    struct slice line = slice_split(text, '\n');
    struct perf_sample sample = {0};
    if (slice_trim_start(line).size == 0)
        return;
    if (layout == LAYOUT_CHAIN && line.data[0] == '\t') {
        sample.header = (struct perf_header){slice_take(line, 0), 0, slice_take(line, 0)};
        *text = record;
    } else if (!is_header(layout, line, &sample.header) &&
               !(starts_chain(*text) && is_header_of_chain(layout, line, &sample.header))) {
        if (!is_remark(line))
            parser_skip(&parser->base, line);
        return;
    } else if (UNLIKELY(line.size == record.size) && !is_whole_header(line)) {
        parser_skip(&parser->base, line); /* its period or event may have been cut */
        return;
    }

    sample.chain = take_chain(layout, text);
    if (UNLIKELY(text->size == 0) && sample.chain.size &&
        !slice_ends_with(sample.chain, SLICE("\n")))
        check_last_sample(&parser->base, &sample);
    perf_add_record(parser, &sample);
}

static void parse_block(struct text_parser *base, struct slice block)
{
    struct perf_parser *parser = (struct perf_parser *)base;
    parser->lane = nullptr;
    while (block.size && !base->error)
        parse_record(parser, *(const enum layout *)base->context, &block);
}

static size_t last_boundary(const void *layout, struct slice text)
{
    struct perf_header header;
    for (struct slice line; text_take_last_line(&text, &line);) {
        if (slice_trim_start(line).size == 0 && !slice_starts_with(line, SLICE("\t")))
            return text.size + line.size + 1;
        if (is_header(*(const enum layout *)layout, line, &header))
            return text.size;
    }
    return 0;
}

/* More is asked of a line that is to decide the format: an address in its usual place, or a module.
 */
static bool surely_starts_chain(struct slice text)
{
    struct slice line = slice_split(&text, '\n');
    return perf_is_frame(line) &&
           (line.data[0] == '\t' || slice_ends_with(slice_trim(line), SLICE(")")));
}

/* An address alone could be one of dtrace's counts. */
static bool is_flat_sample(struct slice line)
{
    struct slice location = perf_find_location(line);
    return slice_take_word(&location).size && slice_trim(location).size;
}

/* "TASK EVENT:" and at most a tracepoint's fields, as perf prints when it has no address. */
static bool is_bare_event(struct slice line)
{
    struct perf_header header;
    if (!perf_split_at_event(line, &header) || perf_parse_task(header.task).tid == TASK_UNKNOWN)
        return false;
    struct perf_measure measure = perf_parse_measure(header.rest);
    return perf_event_has_parts(measure.event) || slice_trim(measure.payload).size == 0;
}

static bool opens_bpftrace_map(struct slice line)
{
    struct slice word = slice_split(&line, ' ');
    return slice_starts_with(word, SLICE("@")) && memchr(word.data, '[', word.size);
}

static bool is_timed_sample(struct slice line, bool has_chain)
{
    struct perf_header header;
    if (!is_header(LAYOUT_TIMED, line, &header))
        return false;
    struct perf_measure measure = perf_parse_measure(header.rest);
    return has_chain || perf_find_location(measure.payload).size ||
           (measure.event.size && perf_parse_task(header.task).tid != TASK_UNKNOWN);
}

/* Any one header may mislead, since a thread can have any name, so the majority decides. */
static enum layout layout_of(struct slice head)
{
    size_t lines = 0, locations = 0, bare_events = 0, with_event = 0, without_event = 0;
    bool is_inside_chain = false, follows_blank = true, saw_chain = false;
    while (head.size) {
        struct slice line = slice_split(&head, '\n');
        if (opens_bpftrace_map(line)) /* which can hold perf's kind of frame */
            break;
        bool has_chain = surely_starts_chain(head), is_blank = slice_trim(line).size == 0;
        if (is_timed_sample(line, has_chain))
            return LAYOUT_TIMED;
        if (!is_inside_chain && !is_blank && !is_remark(line) && line.data[0] != '\t') {
            struct perf_header header;
            if (perf_split_at_event(line, &header))
                with_event += has_chain || perf_find_location(header.rest).size;
            else
                without_event += (has_chain && follows_blank) || is_flat_sample(line);
        }
        saw_chain |= has_chain && head.data[0] == '\t';
        is_inside_chain = has_chain;
        follows_blank = is_blank;
        lines += !is_blank && line.data[0] != '#';
        locations += is_flat_sample(line);
        bare_events += is_bare_event(line);
    }
    if ((with_event && with_event >= without_event) || bare_events * 2 > lines)
        return LAYOUT_EVENT;
    if (saw_chain)
        return LAYOUT_CHAIN;
    return locations * 2 > lines ? LAYOUT_FLAT : LAYOUT_UNKNOWN;
}

static bool recognise_perf(struct slice head)
{
    /* --header and the --show options can put any amount of other text first. */
    return layout_of(head) != LAYOUT_UNKNOWN ||
           slice_starts_with(head, SLICE("# ========\n# captured on")) ||
           (slice_find(head, SLICE(": PERF_RECORD_")) && !memchr(head.data, '\0', head.size));
}

static struct error *read_perf(struct input *input, const struct read_options *options,
                               struct profile *profile)
{
    static const struct text_format format = {sizeof(struct perf_parser), last_boundary,
                                              parse_block, perf_settle, perf_parser_deinit};
    struct slice head;
    TRY(input_peek(input, READER_HEAD_SIZE, &head));
    enum layout layout = layout_of(head) ?: LAYOUT_TIMED;
    return text_read(&format, &layout, input, options, profile);
}

const struct reader perf_text_reader = {"perf-script", recognise_perf, read_perf};
