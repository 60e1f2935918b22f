/* Counting the entries that dtrace and bpftrace print. */
#include "collapse/text/aggregate.h"

#include "lib/base/digits.h"

void aggregate_begin_block(struct aggregate_parser *parser, const struct frame_syntax *syntax)
{
    for (size_t i = 0; i < COUNT_OF(parser->readers); i++) {
        struct aggregate_frames *reader = &parser->readers[i];
        reader->parser = &parser->base;
        reader->syntax = syntax;
        reader->in_kernel = i;
        reader->trail.text = buffer_slice(&reader->trail.kept);
    }
}

void aggregate_end_block(struct aggregate_parser *parser)
{
    for (size_t i = 0; i < COUNT_OF(parser->readers); i++)
        chain_trail_keep(&parser->readers[i].trail);
}

static void add_frames(frame_list *list, const frame_id *frames, size_t count)
{
    ARRAY_RESERVE(list, list->count + count);
    memcpy(list->items + list->count, frames, count * sizeof *frames);
    list->count += count;
}

static bool add_stack(struct aggregate_parser *parser, struct slice lines, enum stack_lines kind)
{
    struct slice root = scan_last_line(lines);
    if (!slice_equal(root, buffer_slice(&parser->outermost))) {
        parser->outermost.size = 0;
        buffer_add(&parser->outermost, root);
        parser->outermost_is_kernels = parser->readers->syntax->is_kernel_root(slice_trim(root));
    }
    bool in_kernel = parser->outermost_is_kernels;
    struct aggregate_frames *reader = &parser->readers[in_kernel];
    if (!aggregate_frames_read(reader, lines, kind))
        return false;
    struct aggregate_stack stack = {parser->frames.count, reader->stack.count, in_kernel};
    stack.leaf = parser->base.options->offsets
                     ? aggregate_frames_bare_leaf(reader, slice_split(&lines, '\n'))
                     : reader->stack.items[stack.count - 1];
    ARRAY_PUSH(&parser->stacks, stack);
    add_frames(&parser->frames, reader->stack.items, stack.count);
    return true;
}

bool aggregate_add_stack(struct aggregate_parser *parser, struct slice lines)
{
    return lines.size && !parser->gathered.size && add_stack(parser, lines, LINES_AS_PRINTED);
}

void aggregate_add_frame(struct aggregate_parser *parser, struct slice frame)
{
    buffer_add(&parser->gathered, frame);
    buffer_add_byte(&parser->gathered, '\n');
}

void aggregate_end_stack(struct aggregate_parser *parser)
{
    if (parser->gathered.size)
        add_stack(parser, buffer_slice(&parser->gathered), LINES_GATHERED);
    parser->gathered.size = 0;
}

void aggregate_add_key(struct aggregate_parser *parser, struct slice key)
{
    uint64_t number;
    key = slice_trim(key);
    if (key.size == 0)
        return;
    parser->has_keys = true;
    if (slice_to_number(key, &number) && number <= INT32_MAX &&
        parser->id_count < COUNT_OF(parser->ids)) {
        parser->ids[parser->id_count++] = (int32_t)number;
    } else {
        buffer_add_string(&parser->name, parser->name.size ? " " : "");
        buffer_add(&parser->name, key);
    }
}

/* Joins the entry's stacks, outermost frame first. */
static void make_path(const struct aggregate_parser *parser, frame_list *path)
{
    frame_id leaf = 0;
    path->count = 0;
    for (int in_kernel = 0; in_kernel <= 1; in_kernel++) {
        for (size_t i = parser->stacks.count; i-- > 0;) {
            const struct aggregate_stack *stack = &parser->stacks.items[i];
            if (stack->in_kernel == in_kernel) {
                add_frames(path, parser->frames.items + stack->start, stack->count);
                leaf = stack->leaf;
            }
        }
    }
    if (path->count)
        path->items[path->count - 1] = leaf;
}

static struct slice bytes_of(const frame_list *list)
{
    return (struct slice){(const char *)list->items, list->count * sizeof(frame_id)};
}

/* Returns the entry's node, going on from where its path leaves that of the entry before. */
static node_id descend(struct aggregate_parser *parser, node_id root)
{
    frame_list before = parser->path, *path = &parser->path;
    *path = parser->spare_path;
    parser->spare_path = before;
    make_path(parser, path);

    size_t depth = 0;
    if (before.count && parser->nodes.items[0] == root)
        depth = scan_common_prefix(bytes_of(path), bytes_of(&before)) / sizeof(frame_id);
    ARRAY_EXTEND(&parser->nodes, path->count + 1);
    node_id *nodes = parser->nodes.items;
    for (nodes[0] = root; depth < path->count; depth++)
        nodes[depth + 1] = profile_child(&parser->base.profile, nodes[depth], path->items[depth]);
    return nodes[depth];
}

static struct moment make_root(struct aggregate_parser *parser)
{
    struct profile *profile = &parser->base.profile;
    char numbers[sizeof "2147483647/2147483647"] = "";
    if (parser->id_count)
        snprintf(numbers, sizeof numbers, parser->id_count > 1 ? "%d/%d" : "%d", parser->ids[0],
                 parser->ids[1]);
    struct slice name = parser->name.size ? buffer_slice(&parser->name) : slice_of(numbers);
    int32_t pid = parser->id_count > 0 ? parser->ids[0] : TASK_UNKNOWN;
    int32_t tid = parser->id_count > 1 ? parser->ids[1] : TASK_UNKNOWN;
    return (struct moment){
        .node = profile_thread_root(profile, name, pid, tid),
        .thread = profile->detail.timeline ? profile_add_thread(profile, name, pid, tid) : 0,
    };
}

/* Among thousands of threads, each table that making a root looks in is a wait for memory. */
static struct moment root_of(struct aggregate_parser *parser)
{
    if (!parser->has_keys)
        return (struct moment){.node = NODE_ROOT};
    struct slice ids = {(const char *)parser->ids, parser->id_count * sizeof *parser->ids};
    struct frame_key key = frame_key_of(buffer_slice(&parser->name), ids);
    const struct cached_frames *found = frame_cache_find(&parser->roots, key);
    if (UNLIKELY(!found)) {
        struct moment root = make_root(parser);
        found = frame_cache_add(&parser->roots, key, (uint32_t[]){root.node, root.thread}, 2);
    }
    return (struct moment){.node = found->frames[0], .thread = found->frames[1]};
}

static void start_entry(struct aggregate_parser *parser)
{
    parser->gathered.size = parser->stacks.count = parser->frames.count = 0;
    parser->name.size = parser->id_count = 0;
    parser->has_keys = false;
}

struct slice aggregate_take_value(struct slice *text)
{
    const char *end = slice_end(*text);
    if (slice_take_last_digits(text, 10).size)
        slice_strip_suffix(text, SLICE("-"));
    return slice_between(slice_end(*text), end);
}

void aggregate_count(struct aggregate_parser *parser, struct slice value)
{
    struct profile *profile = &parser->base.profile;
    if (UNLIKELY(value.data[0] == '-')) {
        profile_note(profile, false, "left out the stacks whose values are negative");
        start_entry(parser);
        return;
    }
    struct moment moment = root_of(parser);
    if (!slice_to_number(value, &moment.weight))
        parser_fail(&parser->base, value.data, error_new("the count passes the limit of 2^64 - 1"));

    aggregate_end_stack(parser);
    if (parser_check_depth(&parser->base, value.data, parser->frames.count))
        moment.node = descend(parser, moment.node);
    parser_count(&parser->base, profile, moment, MAX(moment.weight, 1));
    start_entry(parser);
}

void aggregate_abandon(struct aggregate_parser *parser)
{
    if (aggregate_has_frames(parser))
        profile_note(&parser->base.profile, false,
                     "left out a stack that has no count; the input may have been cut short");
    start_entry(parser);
}

void aggregate_deinit(struct text_parser *base)
{
    struct aggregate_parser *parser = (struct aggregate_parser *)base;
    for (size_t i = 0; i < COUNT_OF(parser->readers); i++)
        aggregate_frames_deinit(&parser->readers[i]);
    frame_cache_deinit(&parser->roots);
    buffer_deinit(&parser->outermost);
    buffer_deinit(&parser->gathered);
    ARRAY_FREE(&parser->stacks);
    ARRAY_FREE(&parser->frames);
    buffer_deinit(&parser->name);
    ARRAY_FREE(&parser->path);
    ARRAY_FREE(&parser->spare_path);
    ARRAY_FREE(&parser->nodes);
}
