/* Parsing each function's line once, and passing over the callers that the last stack had too. */
#include "collapse/text/aggregate_frames.h"

#include "lib/base/digits.h"

constexpr size_t BATCH_SIZE = 32;
constexpr size_t LONG_LINE = 256; /* not worth a copy for each of its offsets */

/* Returns the name with `prefix` and `suffix` around it. */
static string_id decorate(struct profile *profile, struct slice prefix, string_id name,
                          struct slice suffix)
{
    if (prefix.size + suffix.size == 0)
        return name;
    struct buffer text = {0};
    buffer_add(&text, prefix);
    buffer_add(&text, profile_string(profile, name));
    buffer_add(&text, suffix);
    name = name_verbatim(profile, buffer_slice(&text));
    buffer_deinit(&text);
    return name;
}

static void make_frames(struct aggregate_frames *frames, struct slice line, bool with_offset)
{
    struct profile *profile = &frames->parser->profile;
    struct slice text = slice_trim(line), symbol = text, module = SLICE(""), offset = SLICE("");
    frames->syntax->split(&symbol, &module, &offset);
    struct frame frame = {.kind = frames->in_kernel ? FRAME_KERNEL : FRAME_NATIVE};
    frame.module = profile_add_module(profile, module, SLICE(""));

    frames->scratch.count = 0;
    if (symbol_is_java(symbol) || kind_of_module(module) == FRAME_JIT) {
        frames_of_jit_symbol(profile, symbol, frame.module, &frames->scratch);
        if (frames->parser->options->no_inline)
            frames->scratch.count = 1;
        frame = *profile_frame(profile, frames->scratch.items[--frames->scratch.count]);
    } else {
        frame.name = name_of_symbol(profile, symbol);
        frame.flags = slice_starts_with(symbol, SLICE("0x")) ? FRAME_UNNAMED : 0;
    }
    bool with_module = frames->syntax->names_have_modules && frames->scratch.count == 0;
    frame.name = decorate(profile, with_module ? slice_between(text.data, symbol.data) : SLICE(""),
                          frame.name, with_offset ? offset : SLICE(""));
    ARRAY_PUSH(&frames->scratch, profile_add_frame(profile, frame));
}

static struct frame_key function_key(const struct aggregate_frames *frames, struct slice line)
{
    struct slice head = {line.data, line.size - 1};
    if (!frames->parser->options->offsets &&
        ((frames->syntax->has_decimal_offsets && slice_strip_numbered(&head, SLICE("+"), 10)) ||
         slice_strip_numbered(&head, SLICE("+0x"), 16)))
        line.size = head.size + 1;
    return (struct frame_key){line, SLICE(""), hash_bytes(line)};
}

/* Returns nullptr if the line is no frame. Gathered lines start with no blank and plain ones do, so
 * neither finds the other's entries. */
static const struct cached_frames *frames_of_function(struct aggregate_frames *frames,
                                                      struct slice line, enum stack_lines kind)
{
    struct frame_key key = function_key(frames, line);
    const struct cached_frames *found = frame_cache_find(&frames->functions, key);
    if (LIKELY(found))
        return found;
    line.size--;
    if (kind == LINES_AS_PRINTED && !frames->syntax->is_plain(line))
        return nullptr;
    make_frames(frames, line, frames->parser->options->offsets);
    return frame_cache_add(&frames->functions, key, frames->scratch.items, frames->scratch.count);
}

/* An offset, the end of a name and a length nearly always tell lines apart, and take no loop. */
static uint32_t hash_call_site(struct slice line)
{
    uint64_t end[2], middle;
    if (UNLIKELY(line.size < sizeof end))
        return hash_bytes(line);
    memcpy(end, slice_end(line) - sizeof end, sizeof end);
    memcpy(&middle, line.data + line.size / 2, sizeof middle);
    return hash_number(end[1] + hash_number(end[0] + line.size) * (middle | 1));
}

static const struct cached_frames *frames_of_call_site(struct aggregate_frames *frames,
                                                       struct frame_key key, enum stack_lines kind)
{
    const struct cached_frames *found = frame_cache_find(&frames->call_sites, key);
    if (LIKELY(found))
        return found;
    found = frames_of_function(frames, key.head, kind);
    /* With so weak a hash, one line for each value keeps every search short. */
    if (found && key.head.size < LONG_LINE && !frame_cache_has_hash(&frames->call_sites, key.hash))
        frame_cache_add(&frames->call_sites, key, found->frames, found->count);
    return found;
}

/* Takes a few lines off the end of `*rest`. */
static bool read_batch(struct aggregate_frames *frames, struct slice *rest, enum stack_lines kind)
{
    const char *starts[BATCH_SIZE + 1];
    uint32_t hashes[BATCH_SIZE];
    starts[0] = slice_end(*rest);
    size_t count = scan_last_lines(*rest, starts + 1, BATCH_SIZE);
    for (size_t i = 0; i < count; i++) {
        hashes[i] = hash_call_site(slice_between(starts[i + 1], starts[i]));
        frame_cache_fetch_slot(&frames->call_sites, hashes[i]);
    }
    for (size_t i = 0; i < count; i++)
        frame_cache_fetch_entry(&frames->call_sites, hashes[i]);

    for (size_t i = 0; i < count; i++) {
        struct slice line = slice_between(starts[i + 1], starts[i]);
        const struct cached_frames *found =
            frames_of_call_site(frames, (struct frame_key){line, SLICE(""), hashes[i]}, kind);
        if (UNLIKELY(!found))
            return false;
        for (uint32_t j = 0; j < found->count; j++)
            ARRAY_PUSH(&frames->stack, found->frames[j]);
        size_t size = (size_t)(slice_end(frames->trail.text) - line.data);
        ARRAY_PUSH(&frames->trail.steps, (struct chain_step){size, (uint32_t)frames->stack.count});
    }
    *rest = slice_between(rest->data, starts[count]);
    return true;
}

bool aggregate_frames_read(struct aggregate_frames *frames, struct slice lines,
                           enum stack_lines kind)
{
    struct chain_step shared = chain_trail_rejoin(&frames->trail, NODE_ROOT, lines);
    struct slice rest = slice_take(lines, lines.size - shared.size);
    frames->stack.count = shared.depth;
    bool is_stack = true;
    while (rest.size && is_stack)
        is_stack = read_batch(frames, &rest, kind);
    if (kind == LINES_GATHERED)
        chain_trail_keep(&frames->trail);
    return is_stack;
}

frame_id aggregate_frames_bare_leaf(struct aggregate_frames *frames, struct slice line)
{
    make_frames(frames, line, false);
    return frames->scratch.items[frames->scratch.count - 1];
}

void aggregate_frames_deinit(struct aggregate_frames *frames)
{
    ARRAY_FREE(&frames->stack);
    chain_trail_deinit(&frames->trail);
    frame_cache_deinit(&frames->call_sites);
    frame_cache_deinit(&frames->functions);
    ARRAY_FREE(&frames->scratch);
}
