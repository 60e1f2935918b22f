/* Reads a bpftrace map that is keyed by stacks:
 *
 *     @name[
 *         leaf+166
 *         caller+98
 *     , KEY]: COUNT
 *
 * Maps measure different things, so only one is kept: the first with a stack, or the one that
 * --event-filter names. */
#include "collapse/text/aggregate.h"
#include "lib/base/byte_order_mark.h"
#include "lib/base/digits.h"

static bool is_kernel_root(struct slice frame)
{
    static const char *const ways_in[] = {
        "entry_SYS",
        "entry_INT80",
        "asm_",
        "ret_from_fork",
        "secondary_start",
        "el0t_",
        "el0_sync",
        "el1h_",
        "common_startup",
        "__primary_switched",
        "0xffff",
        "__secondary_switched",
        "page_fault",
        "apic_timer_interrupt",
        "ffff",
    };
    for (size_t i = 0; i < COUNT_OF(ways_in); i++)
        if (slice_starts_with(frame, slice_of(ways_in[i])))
            return true;
    return false;
}

/* "symbol+166", or in its perf mode "7f0e46b8c0ba symbol+166 (/lib/libc.so.6)". */
static void split_frame(struct slice *frame, struct slice *module, struct slice *offset)
{
    struct slice rest = *frame;
    if (slice_is_digits(slice_take_word(&rest), 16) && rest.size)
        *frame = slice_trim(rest);
    const char *path = slice_find(*frame, SLICE(" (/")) ?: slice_find(*frame, SLICE(" (["));
    if (path && slice_ends_with(*frame, SLICE(")"))) {
        *module = slice_between(path + 2, slice_end(*frame) - 1);
        *frame = slice_between(frame->data, path);
    }
    const char *end = slice_end(*frame);
    if (!slice_strip_numbered(frame, SLICE("+0x"), 16))
        slice_strip_numbered(frame, SLICE("+"), 10);
    *offset = slice_between(slice_end(*frame), end);
}

static bool is_plain_frame(struct slice line)
{
    return slice_trim(line).size > 0;
}

static const struct frame_syntax syntax = {is_plain_frame, is_kernel_root, split_frame,
                                           .has_decimal_offsets = true};

/* Takes "@name[" off the line and returns "@name", or nothing if it opens no entry. */
static struct slice take_map_name(struct slice *line)
{
    if (!slice_starts_with(*line, SLICE("@")) || !memchr(line->data, '[', line->size))
        return SLICE("");
    return slice_split(line, '[');
}

/* Takes "]: COUNT" off the line and returns the count, or nothing if it closes no entry. */
static struct slice take_value(struct slice *line)
{
    struct slice rest = slice_trim_end(*line);
    struct slice value = aggregate_take_value(&rest);
    if (value.size == 0 || !slice_strip_suffix(&rest, SLICE("]: ")))
        return SLICE("");
    *line = rest;
    return value;
}

static bool is_in_stack(struct slice text)
{
    return text.size && !strchr(",]@", text.data[0]);
}

static void take_stack(struct aggregate_parser *parser, struct slice *block)
{
    char indent = slice_starts_with(*block, SLICE("\t")) ? '\t' : ' ';
    struct slice lines = slice_take(*block, scan_marked_lines(*block, indent));
    if (!is_in_stack(slice_skip(*block, lines.size)) && aggregate_add_stack(parser, lines))
        *block = slice_skip(*block, lines.size);
    while (is_in_stack(*block)) {
        struct slice frame = slice_trim(slice_split(block, '\n'));
        if (frame.size)
            aggregate_add_frame(parser, frame);
    }
}

/* Takes the rest of an entry, whose first line has `keys` after its bracket. */
static void parse_entry(struct aggregate_parser *parser, struct slice keys, struct slice *block)
{
    for (;;) {
        struct slice value = take_value(&keys);
        aggregate_end_stack(parser);
        while (keys.size)
            aggregate_add_key(parser, slice_split(&keys, ','));
        if (value.size) {
            aggregate_count(parser, value);
            return;
        }
        take_stack(parser, block);
        if (block->size == 0 || block->data[0] == '@') {
            aggregate_abandon(parser);
            return;
        }
        keys = slice_split(block, '\n');
    }
}

static void parse_block(struct text_parser *base, struct slice block)
{
    struct aggregate_parser *parser = (struct aggregate_parser *)base;
    struct slice wanted = slice_of(base->context), current = wanted, noted = wanted;
    aggregate_begin_block(parser, &syntax);
    while (block.size && !base->error) {
        struct slice line = skip_byte_order_mark(slice_split(&block, '\n'));
        struct slice name = take_map_name(&line);
        if (slice_equal(name, wanted)) {
            parse_entry(parser, line, &block);
        } else if (name.size && !slice_equal(name, noted)) {
            profile_note(&base->profile, base->options->event_filter != nullptr,
                         "kept the map %s and left out %.*s; --event-filter chooses another",
                         wanted.data, SLICE_ARGS(name));
            noted = name;
        } else if (!name.size && slice_equal(current, wanted) && slice_trim(line).size &&
                   !slice_starts_with(line, SLICE("Attach"))) {
            parser_skip(base, line);
        }
        current = name.size ? name : current;
    }
    aggregate_end_block(parser);
}

static size_t last_boundary([[maybe_unused]] const void *context, struct slice text)
{
    for (struct slice line; text_take_last_line(&text, &line);)
        if (take_map_name(&line).size)
            return text.size;
    return 0;
}

/* The first map in which a line ends where a key should start. */
static struct slice first_stack_map(struct slice head)
{
    while (head.size) {
        struct slice line = slice_trim_end(slice_split(&head, '\n'));
        struct slice name = take_map_name(&line);
        if (name.size && (line.size == 0 || slice_ends_with(line, SLICE(","))))
            return name;
    }
    return SLICE("");
}

static bool recognise_bpftrace(struct slice head)
{
    return first_stack_map(head).size > 0;
}

static struct error *read_bpftrace(struct input *input, const struct read_options *options,
                                   struct profile *profile)
{
    static const struct text_format format = {sizeof(struct aggregate_parser), last_boundary,
                                              parse_block, nullptr, aggregate_deinit};
    struct slice head;
    TRY(input_peek(input, READER_HEAD_SIZE, &head));
    struct slice name =
        options->event_filter ? slice_of(options->event_filter) : first_stack_map(head);
    slice_strip_prefix(&name, SLICE("@"));
    char *map = memory_format("@%.*s", SLICE_ARGS(name));
    struct error *error = text_read(&format, map, input, options, profile);
    if (!error && options->event_filter && profile_is_empty(profile))
        error = error_new("--event-filter: there is no map %s", map);
    free(map);
    profile_set_fact(profile, FACT_RECORDER, SLICE("bpftrace"));
    return error;
}

const struct reader bpftrace_reader = {"bpftrace", recognise_bpftrace, read_bpftrace};
