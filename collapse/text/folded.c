/* Reads folded stacks: "root;caller;leaf COUNT", or "... BEFORE AFTER" in a differential.
 *
 * A name may end in a number too, so every line is read as having one count. Only if they all turn
 * out to have two is the first taken back out of the leaves' names. */
#include "collapse/text/decimal.h"
#include "collapse/text/frame_cache.h"
#include "collapse/text/parser.h"
#include "lib/base/byte_order_mark.h"
#include "lib/base/scan.h"
#include "lib/profile/names.h"
#include "lib/profile/transform.h"

enum {
    BATCH_SIZE = 16
};

/* A frame of the previous line, whose text and semicolon end just before `end`. */
struct step {
    uint32_t end;
    node_id node;
};

struct folded_parser {
    struct text_parser base;
    struct frame_cache labels;
    struct slice previous;
    ARRAY(struct step) steps;
    bool saw_plain_line;
};

static frame_id add_frame(struct profile *profile, struct slice label)
{
    if (slice_equal(label, SLICE("[truncated]")))
        return profile_add_marker(profile, FRAME_TRUNCATED);
    if (slice_equal(label, SLICE("[off-cpu]")))
        return profile_add_marker(profile, FRAME_OFF_CPU);
    struct frame frame = {0};
    frame_take_suffix(&frame, &label);
    frame.name = name_verbatim(profile, label);
    return profile_add_frame(profile, frame);
}

static frame_id frame_for(struct folded_parser *parser, struct frame_key label)
{
    const struct cached_frames *found = frame_cache_find(&parser->labels, label);
    if (LIKELY(found))
        return found->frames[0];
    frame_id frame = add_frame(&parser->base.profile, label.head);
    frame_cache_add(&parser->labels, label, &frame, 1);
    return frame;
}

/* Takes the next few labels, which are at least one, and starts to fetch their frames. `*rest` is
 * left with a nullptr `data` after the last. */
static size_t take_labels(const struct frame_cache *cache, struct slice *rest,
                          struct frame_key labels[static BATCH_SIZE])
{
    size_t count = 0;
    for (const char *end = slice_end(*rest); rest->data && count < BATCH_SIZE; count++) {
        struct slice label = slice_split(rest, ';');
        if (slice_end(label) == end)
            rest->data = nullptr;
        labels[count] = frame_key_of_text(label);
        frame_cache_fetch_slot(cache, labels[count].hash);
    }
    for (size_t i = 0; i < count; i++)
        frame_cache_fetch_entry(cache, labels[i].hash);
    return count;
}

/* Drops the steps that `stack` does not share with the previous one, and returns the last left. */
static struct step rejoin(struct folded_parser *parser, struct slice stack)
{
    size_t shared = scan_common_prefix(stack, parser->previous);
    parser->previous = stack;
    for (; parser->steps.count; parser->steps.count--)
        if (parser->steps.items[parser->steps.count - 1].end <= shared)
            return parser->steps.items[parser->steps.count - 1];
    return (struct step){0, NODE_ROOT};
}

/* Lines are usually sorted, so most of a stack is the same as the last one's. */
static node_id node_for(struct folded_parser *parser, struct slice stack)
{
    struct step step = rejoin(parser, stack);
    for (struct slice rest = slice_skip(stack, step.end); stack.size && rest.data;) {
        struct frame_key labels[BATCH_SIZE];
        size_t count = take_labels(&parser->labels, &rest, labels);
        for (size_t i = 0; i < count; i++) {
            step.node =
                profile_child(&parser->base.profile, step.node, frame_for(parser, labels[i]));
            step.end += (uint32_t)labels[i].head.size + 1;
            ARRAY_PUSH(&parser->steps, step);
        }
        if (!parser_check_depth(&parser->base, stack.data, parser->steps.count))
            break;
    }
    return step.node;
}

/* Takes a blank and a number off the end of `*text`. */
static bool take_count(struct slice *text, struct decimal *count)
{
    const char *end = slice_end(*text), *start = end;
    while (start > text->data && byte_is_blank(start[-1]) && start == end)
        start = --end;
    /* No count holds a byte past 'e', which ends the search early in most names. */
    while (start > text->data && !byte_is_blank(start[-1]) && start[-1] <= 'e')
        start--;
    if (start == text->data || !byte_is_blank(start[-1]) ||
        !decimal_parse(slice_between(start, end), count))
        return false;
    *text = slice_trim(slice_between(text->data, start));
    return true;
}

/* A thread's name may start with '#', but then it has no blanks. */
static bool is_comment(struct slice line)
{
    line = slice_trim(line);
    if (!slice_starts_with(line, SLICE("#")))
        return false;
    struct decimal count;
    if (!take_count(&line, &count))
        return true;
    struct slice root = slice_split(&line, ';');
    return root.size == 1 || memchr(root.data, ' ', root.size) || slice_ends_with(root, SLICE(":"));
}

/* Brings the count and the profile to the same scale. */
static struct error *fit_count(struct profile *profile, struct decimal *count)
{
    profile_rescale(profile, count->scale);
    decimal_rescale(count, profile->facts.scale);
    if (count->rounded)
        profile_note(profile, true, "rounded counts that have more than nine decimal places");
    return count->too_large ? error_new("the count passes the limit of 2^64 - 1") : nullptr;
}

static void parse_line(struct folded_parser *parser, struct slice line)
{
    struct profile *profile = &parser->base.profile;
    struct slice stack = line;
    struct decimal count;
    if (is_comment(line))
        return;
    if (!take_count(&stack, &count)) {
        if (slice_trim(line).size)
            parser_skip(&parser->base, line);
        return;
    }
    struct error *error = fit_count(profile, &count);
    if (error)
        parser_fail(&parser->base, line.data, error);
    node_id node = node_for(parser, stack);
    parser_count(&parser->base, profile, (struct moment){.weight = count.digits, .node = node}, 1);
    if (!parser->saw_plain_line)
        parser->saw_plain_line = !take_count(&stack, &count);
}

static void parse_block(struct text_parser *base, struct slice block)
{
    struct folded_parser *parser = (struct folded_parser *)base;
    parser->previous = SLICE("");
    while (block.size && !base->error)
        parse_line(parser, skip_byte_order_mark(slice_split(&block, '\n')));
}

static struct error *settle(struct text_parser **parsers, unsigned count,
                            [[maybe_unused]] struct profile *summary)
{
    bool *has_plain_line = *(bool *const *)parsers[0]->context;
    for (unsigned i = 0; i < count; i++)
        *has_plain_line |= ((struct folded_parser *)parsers[i])->saw_plain_line;
    return nullptr;
}

static void deinit_parser(struct text_parser *base)
{
    struct folded_parser *parser = (struct folded_parser *)base;
    frame_cache_deinit(&parser->labels);
    ARRAY_FREE(&parser->steps);
}

static size_t last_boundary([[maybe_unused]] const void *context, struct slice text)
{
    return slice_ends_with(text, SLICE("\n")) ? text.size : text.size - scan_last_line(text).size;
}

/* Splits the name of a node at which lines end into its label and the first of their counts. */
static bool split_leaf(const struct profile *profile, node_id id, struct slice *label,
                       struct decimal *before)
{
    const struct node *node = &profile->tree.nodes.items[id];
    *label = profile_string(profile, profile_frame(profile, node->label)->name);
    return !tally_is_empty(node->self) && take_count(label, before);
}

/* Such a node may also be a caller, whose name is whole. */
static node_id place_without_count([[maybe_unused]] void *context, struct profile *profile,
                                   struct call_tree *tree, node_id parent, node_id id)
{
    const struct node *node = &profile->tree.nodes.items[id];
    struct slice label;
    struct decimal before;
    if (split_leaf(profile, node->parent, &label, &before))
        parent = call_tree_child(tree, tree->nodes.items[parent].parent,
                                 profile->tree.nodes.items[node->parent].label);
    bool is_leaf = split_leaf(profile, id, &label, &before);
    return call_tree_child(tree, parent, is_leaf ? add_frame(profile, label) : node->label);
}

static struct error *make_differential(struct profile *profile)
{
    for (node_id id = 1; id < profile->tree.nodes.count; id++) {
        struct slice label;
        struct decimal before;
        if (!split_leaf(profile, id, &label, &before))
            continue;
        TRY(fit_count(profile, &before));
        struct tally tally = {.samples = profile->tree.nodes.items[id].self.samples};
        profile->tree.too_heavy |= ckd_mul(&tally.weight, before.digits, tally.samples);
        profile_add_baseline(profile, id, tally);
    }
    profile_regrow(profile, place_without_count, nullptr);
    return profile_check(profile);
}

static struct error *read_folded(struct input *input, const struct read_options *options,
                                 struct profile *profile)
{
    static const struct text_format format = {sizeof(struct folded_parser), last_boundary,
                                              parse_block, settle, deinit_parser};
    bool has_plain_line = options->no_differential;
    bool *answer = &has_plain_line;
    TRY(text_read(&format, &answer, input, options, profile));
    return has_plain_line ? nullptr : make_differential(profile);
}

/* Prose has lines that end in a number too, but few of them, and no semicolons between words. */
static bool recognise_folded(struct slice head)
{
    size_t stacks = 0, others = 0;
    bool has_callers = false;
    if (memchr(head.data, '\0', MIN(head.size, 256)))
        return false;
    while (head.size) {
        struct slice line = skip_byte_order_mark(slice_split(&head, '\n'));
        struct decimal count;
        if (is_comment(line) || slice_trim(line).size == 0)
            continue;
        /* The head may end before a long stack does. */
        bool is_stack = take_count(&line, &count) || line.size > READER_HEAD_SIZE / 2;
        has_callers |= is_stack && memchr(line.data, ';', line.size);
        stacks += is_stack && (line.size <= READER_HEAD_SIZE / 2 || has_callers);
        others += !is_stack;
    }
    return stacks > others || (has_callers && stacks * 8 >= others);
}

const struct reader folded_reader = {"folded", recognise_folded, read_folded};
