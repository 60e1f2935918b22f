/* Counting the entries that dtrace and bpftrace print. */
#include "collapse/text/aggregate.h"

#include "lib/base/digits.h"

void aggregate_end_stack(struct aggregate_parser *parser)
{
    if (parser->frames.count && parser->frames.items[parser->frames.count - 1].size)
        aggregate_add_frame(parser, SLICE(""));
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

/* Returns the name with `prefix` and `suffix` around it. */
static string_id decorate(struct profile *profile, struct slice prefix, string_id name,
                          struct slice suffix)
{
    struct buffer text = {0};
    buffer_add(&text, prefix);
    buffer_add(&text, profile_string(profile, name));
    buffer_add(&text, suffix);
    name = name_verbatim(profile, buffer_slice(&text));
    buffer_deinit(&text);
    return name;
}

static void make_frames(struct aggregate_parser *parser, struct slice text, bool in_kernel,
                        bool with_offset)
{
    struct profile *profile = &parser->base.profile;
    struct slice symbol = text, module = SLICE(""), offset = SLICE("");
    parser->syntax->split(&symbol, &module, &offset);
    struct frame frame = {.kind = in_kernel ? FRAME_KERNEL : FRAME_NATIVE};
    frame.module = profile_add_module(profile, module, SLICE(""));

    parser->scratch.count = 0;
    if (symbol_is_java(symbol) || kind_of_module(module) == FRAME_JIT) {
        frames_of_jit_symbol(profile, symbol, frame.module, &parser->scratch);
        if (parser->base.options->no_inline)
            parser->scratch.count = 1;
        frame = *profile_frame(profile, parser->scratch.items[--parser->scratch.count]);
    } else {
        frame.name = name_of_symbol(profile, symbol);
        frame.flags = slice_starts_with(symbol, SLICE("0x")) ? FRAME_UNNAMED : 0;
    }
    bool with_module = parser->syntax->names_have_modules && parser->scratch.count == 0;
    frame.name = decorate(profile, with_module ? slice_between(text.data, symbol.data) : SLICE(""),
                          frame.name, with_offset ? offset : SLICE(""));
    ARRAY_PUSH(&parser->scratch, profile_add_frame(profile, frame));
}

static const struct cached_frames *frames_of(struct aggregate_parser *parser, struct slice text,
                                             bool in_kernel, bool with_offset)
{
    struct frame_cache *cache = &parser->caches[in_kernel][with_offset];
    struct frame_key key = frame_key_of(text, SLICE(""));
    const struct cached_frames *found = frame_cache_find(cache, key);
    if (LIKELY(found))
        return found;
    make_frames(parser, text, in_kernel, with_offset);
    return frame_cache_add(cache, key, parser->scratch.items, parser->scratch.count);
}

struct descent {
    node_id node;
    size_t depth;
    size_t left; /* lines */
};

/* Goes down through either the kernel's stacks or the others. */
static void descend(struct aggregate_parser *parser, struct descent *descent, bool kernel_wanted)
{
    bool in_kernel = false;
    for (size_t i = parser->frames.count; i-- > 0 && descent->left;) {
        const struct slice *text = &parser->frames.items[i];
        if (text->size == 0) {
            in_kernel = parser->syntax->is_kernel_root(text[-1]);
        } else if (in_kernel == kernel_wanted) {
            bool with_offset = --descent->left > 0 && parser->base.options->offsets;
            const struct cached_frames *found = frames_of(parser, *text, in_kernel, with_offset);
            for (uint32_t j = 0; j < found->count; j++)
                descent->node =
                    profile_child(&parser->base.profile, descent->node, found->frames[j]);
            descent->depth += found->count;
        }
    }
}

static struct moment root_of(struct aggregate_parser *parser)
{
    struct profile *profile = &parser->base.profile;
    if (!parser->has_keys)
        return (struct moment){.node = NODE_ROOT};
    if (parser->name.size == 0)
        for (unsigned i = 0; i < parser->id_count; i++)
            buffer_format(&parser->name, i ? "/%d" : "%d", parser->ids[i]);
    struct slice name = buffer_slice(&parser->name);
    int32_t pid = parser->id_count > 0 ? parser->ids[0] : TASK_UNKNOWN;
    int32_t tid = parser->id_count > 1 ? parser->ids[1] : TASK_UNKNOWN;
    return (struct moment){
        .node = profile_thread_root(profile, name, pid, tid),
        .thread = profile->detail.timeline ? profile_add_thread(profile, name, pid, tid) : 0,
    };
}

static void start_entry(struct aggregate_parser *parser)
{
    parser->frames.count = parser->name.size = parser->id_count = 0;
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
    struct descent descent = {moment.node};
    for (size_t i = 0; i < parser->frames.count; i++)
        descent.left += parser->frames.items[i].size > 0;
    descend(parser, &descent, false);
    descend(parser, &descent, true);
    parser_check_depth(&parser->base, value.data, descent.depth);

    moment.node = descent.node;
    parser_count(&parser->base, profile, moment, MAX(moment.weight, 1));
    start_entry(parser);
}

void aggregate_abandon(struct aggregate_parser *parser)
{
    if (parser->frames.count)
        profile_note(&parser->base.profile, false,
                     "left out a stack that has no count; the input may have been cut short");
    start_entry(parser);
}

void aggregate_deinit(struct text_parser *base)
{
    struct aggregate_parser *parser = (struct aggregate_parser *)base;
    ARRAY_FREE(&parser->frames);
    ARRAY_FREE(&parser->scratch);
    buffer_deinit(&parser->name);
    for (size_t i = 0; i < 4; i++)
        frame_cache_deinit(&parser->caches[i / 2][i % 2]);
}
