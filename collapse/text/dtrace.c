/* Reads dtrace aggregations of stack() and ustack(), as dtrace prints them by itself:
 *
 *       KEY
 *                   module`leaf+0x1c
 *                   module`caller+0x2a
 *                     COUNT
 *
 * or as printa("S %d %d %s%k%@d\n") prints those keyed by pid, tid and execname. */
#include <inttypes.h>

#include "collapse/text/aggregate.h"
#include "lib/base/byte_order_mark.h"
#include "lib/base/digits.h"

enum {
    KEY_INDENT = 2,
    FRAME_INDENT = 14,
    COUNT_WIDTH = 17,
};

static const char blanks[COUNT_WIDTH + 1] = "                 ";

struct dtrace_parser {
    struct aggregate_parser aggregate;
    bool is_streamed; /* the current entry began with an "S" line */
    bool saw_streamed;
    uint64_t drops;
};

static bool is_kernel_root(struct slice frame)
{
    static const char *const kernels[] = {"unix",   "genunix",     "vmlinux",
                                          "kernel", "mach_kernel", "kernel.development"};
    struct slice module = slice_split(&frame, '`');
    return slice_is_one_of(module, kernels, COUNT_OF(kernels)) ||
           slice_starts_with(module, SLICE("kernel.release.")) ||
           (module.size == 18 && slice_starts_with(module, SLICE("0xffff")));
}

static void split_frame(struct slice *frame, struct slice *module, struct slice *offset)
{
    const char *end = slice_end(*frame);
    slice_strip_numbered(frame, SLICE("+0x"), 16);
    *offset = slice_between(slice_end(*frame), end);
    if (memchr(frame->data, '`', frame->size))
        *module = slice_split(frame, '`');
}

/* Nearly every line is one of these, which no count or banner starts like. */
static bool is_plain_frame(struct slice line)
{
    return line.size > COUNT_WIDTH + 1 && memcmp(line.data, blanks, FRAME_INDENT) == 0 &&
           (line.data[FRAME_INDENT] > '9' || memcmp(line.data + FRAME_INDENT, "0x", 2) == 0) &&
           line.data[line.size - 1] > ' ';
}

static const struct frame_syntax syntax = {is_plain_frame, is_kernel_root, split_frame,
                                           .names_have_modules = true};

/* `text` is a line without its blanks. */
static bool looks_like_frame(struct slice text)
{
    return memchr(text.data, '`', text.size) ||
           (slice_strip_prefix(&text, SLICE("0x")) && slice_is_digits(text, 16));
}

static bool starts_with_frame(struct slice lines)
{
    return looks_like_frame(slice_trim(slice_split(&lines, '\n')));
}

/* "CPU ID FUNCTION:NAME", and under it "0 64091 :tick-60s" for each probe that fires. */
static bool is_banner(struct slice text)
{
    struct slice cpu = slice_take_word(&text), id = slice_take_word(&text);
    struct slice probe = slice_take_word(&text);
    if (!memchr(probe.data, ':', probe.size))
        return false;
    return (slice_equal(cpu, SLICE("CPU")) && slice_equal(id, SLICE("ID"))) ||
           (slice_is_digits(cpu, 10) && slice_is_digits(id, 10));
}

/* Lines that belong to no entry. Messages come when standard error went to the same file. */
static bool is_aside(struct slice text)
{
    return slice_starts_with(text, SLICE("dtrace: ")) || slice_equal(text, SLICE("READY")) ||
           slice_equal(text, SLICE("^C")) || is_banner(text);
}

/* "dtrace: 12 aggregation drops on CPU 0" */
static uint64_t drops_in(struct slice text)
{
    uint64_t count;
    bool tells_drops = slice_strip_prefix(&text, SLICE("dtrace: ")) &&
                       slice_to_number(slice_take_word(&text), &count) &&
                       slice_find(text, SLICE("drop"));
    return tells_drops ? count : 0;
}

static bool split_streamed_key(struct slice line, struct slice *pid, struct slice *tid,
                               struct slice *name)
{
    *name = line;
    return slice_strip_prefix(name, SLICE("S ")) &&
           slice_is_digits(*pid = slice_take_word(name), 10) &&
           slice_is_digits(*tid = slice_take_word(name), 10);
}

static bool take_streamed_key(struct dtrace_parser *parser, struct slice line)
{
    struct aggregate_parser *entry = &parser->aggregate;
    struct slice pid, tid, name;
    if (!split_streamed_key(line, &pid, &tid, &name))
        return false;
    aggregate_abandon(entry);
    aggregate_add_key(entry, pid);
    aggregate_add_key(entry, tid);
    buffer_add(&entry->name, slice_trim(name));
    parser->is_streamed = parser->saw_streamed = true;
    return true;
}

/* Columns are at least two blanks apart; a name may hold single ones. */
static void add_keys(struct aggregate_parser *entry, struct slice text)
{
    while ((text = slice_trim(text)).size) {
        const char *gap = slice_find(text, SLICE("  ")) ?: slice_end(text);
        aggregate_add_key(entry, slice_between(text.data, gap));
        text = slice_between(gap, slice_end(text));
    }
}

/* Returns the number that ends a line of columns, and leaves the other columns in `*text`. */
static struct slice take_last_column(struct slice *text)
{
    struct slice rest = *text;
    struct slice value = aggregate_take_value(&rest);
    if ((rest.size && !slice_ends_with(rest, SLICE("  "))) || memchr(rest.data, '`', rest.size))
        return SLICE("");
    *text = rest;
    return value;
}

/* Takes any line but a plain frame. `rest` follows it. */
static void parse_line(struct dtrace_parser *parser, struct slice line, struct slice rest)
{
    struct aggregate_parser *entry = &parser->aggregate;
    struct slice text = slice_trim(line), keys = text;
    size_t indent = (size_t)(text.data - line.data);
    if (text.size == 0) {
        aggregate_end_stack(entry);
        return;
    }
    if (take_streamed_key(parser, line))
        return;
    if (is_aside(text)) {
        parser->drops += drops_in(text);
        return;
    }

    struct slice count = take_last_column(&keys);
    bool has_begun = aggregate_has_frames(entry) || parser->is_streamed;
    if (count.size && (has_begun || (indent && !starts_with_frame(rest)))) {
        add_keys(entry, keys);
        aggregate_count(entry, count);
        parser->is_streamed = false;
    } else if (!count.size && (looks_like_frame(text) || parser->is_streamed ||
                               indent > KEY_INDENT || line.data[0] == '\t')) {
        aggregate_add_frame(entry, text);
    } else if (indent) {
        add_keys(entry, text);
    } else if (text.data[0] != '#') {
        parser_skip(&entry->base, line);
    }
}

/* The line without its blanks, if it is a count and nothing else. */
static struct slice bare_count(struct slice line)
{
    slice_strip_suffix(&line, SLICE("\n"));
    struct slice count = slice_take_last_digits(&line, 10);
    return line.size <= COUNT_WIDTH && memcmp(line.data, blanks, line.size) == 0 ? count
                                                                                 : SLICE("");
}

/* The quick way with `lines`, the indented ones that `*block` starts with, if they are a stack that
 * a count or a blank line ends. Moves past what it takes. */
static bool take_stack(struct dtrace_parser *parser, struct slice lines, struct slice *block)
{
    struct slice last = scan_last_line(lines), count = bare_count(last);
    struct slice rest = slice_skip(*block, lines.size);
    if (count.size) {
        lines.size -= last.size;
    } else {
        struct slice next = slice_split(&rest, '\n');
        count = bare_count(next);
        if (next.size && !count.size)
            return false;
    }
    if (!aggregate_add_stack(&parser->aggregate, lines))
        return false;
    if (count.size) {
        aggregate_count(&parser->aggregate, count);
        parser->is_streamed = false;
    }
    slice_strip_prefix(&rest, SLICE("\n"));
    *block = rest;
    return true;
}

static void parse_block(struct text_parser *base, struct slice block)
{
    struct dtrace_parser *parser = (struct dtrace_parser *)base;
    aggregate_begin_block(&parser->aggregate, &syntax);
    for (const char *tried = block.data; block.size && !base->error;) {
        if (block.data >= tried && slice_starts_with(block, (struct slice){blanks, FRAME_INDENT})) {
            struct slice lines = slice_take(block, scan_marked_lines(block, ' '));
            tried = slice_end(lines);
            if (lines.size && take_stack(parser, lines, &block))
                continue;
        }
        struct slice line = slice_split(&block, '\n');
        if (is_plain_frame(line))
            aggregate_add_frame(&parser->aggregate, slice_skip(line, FRAME_INDENT));
        else
            parse_line(parser, skip_byte_order_mark(line), block);
    }
    aggregate_end_block(&parser->aggregate);
    aggregate_abandon(&parser->aggregate);
    parser->is_streamed = false;
}

/* A number after a frame is surely a count. Lines are told apart in the parser's order, since a
 * frame, a streamed key or a message may end in a number too. */
static size_t last_boundary([[maybe_unused]] const void *context, struct slice text)
{
    size_t after_count = 0;
    for (struct slice line; text_take_last_line(&text, &line);) {
        if (is_plain_frame(line)) {
            if (after_count)
                return after_count;
            continue;
        }
        struct slice unmarked = skip_byte_order_mark(line), keys = slice_trim(unmarked);
        struct slice pid, tid, name;
        if (split_streamed_key(unmarked, &pid, &tid, &name)) {
            after_count = 0;
            continue;
        }
        if (keys.size == 0 || is_aside(keys))
            continue;
        if (after_count && looks_like_frame(keys))
            return after_count;
        after_count = take_last_column(&keys).size ? text.size + line.size + 1 : 0;
    }
    return 0;
}

static struct error *settle(struct text_parser **parsers, unsigned count, struct profile *summary)
{
    uint64_t *lost = &summary->facts.quality[QUALITY_LOST];
    for (unsigned i = 0; i < count; i++) {
        const struct dtrace_parser *parser = (const struct dtrace_parser *)parsers[i];
        *lost += parser->drops;
        /* Other aggregations may as well be sums of time or bytes. */
        summary->facts.has_samples |= parser->saw_streamed;
    }
    summary->facts.unit = summary->facts.has_samples ? UNIT_SAMPLES : UNIT_UNKNOWN;
    profile_set_fact(summary, FACT_RECORDER, SLICE("dtrace"));
    if (*lost)
        profile_note(summary, false, "dtrace dropped %" PRIu64 " records while recording", *lost);
    return nullptr;
}

static struct error *read_dtrace(struct input *input, const struct read_options *options,
                                 struct profile *profile)
{
    static const struct text_format format = {sizeof(struct dtrace_parser), last_boundary,
                                              parse_block, settle, aggregate_deinit};
    return text_read(&format, nullptr, input, options, profile);
}

/* Folded dtrace stacks have backticks too, but never a count on a line of its own after one. */
static bool recognise_dtrace(struct slice head)
{
    bool follows_frame = false;
    size_t stack_size = 0;
    while (head.size) {
        struct slice line = slice_split(&head, '\n'), text = slice_trim(line);
        struct slice pid, tid, name, last_word = text;
        if (text.size == 0)
            continue;
        if (slice_starts_with(text, SLICE("CPU")) && is_banner(text))
            return true;
        if (follows_frame && take_last_column(&text).size)
            return true;
        follows_frame = split_streamed_key(line, &pid, &tid, &name) ||
                        ((looks_like_frame(text) || slice_starts_with(line, SLICE("    "))) &&
                         !slice_is_digits(slice_take_last_word(&last_word), 10));
        /* The first count may lie beyond the head. */
        stack_size = follows_frame && is_plain_frame(line) ? stack_size + line.size : 0;
        if (stack_size > READER_HEAD_SIZE / 2)
            return true;
    }
    return false;
}

const struct reader dtrace_reader = {"dtrace", recognise_dtrace, read_dtrace};
