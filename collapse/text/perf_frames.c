/* Parsing perf's call chains, with as little work as can be for a line that was seen before. */
#include "collapse/text/perf_frames.h"

#include "lib/base/digits.h"
#include "lib/base/scan.h"

enum {
    ADDRESS_END = 17 /* perf prints a tab, and an address in 16 columns */
};

bool perf_is_frame(struct slice line)
{
    return slice_is_digits(slice_take_word(&line), 16);
}

/* Both a symbol and a path may hold blanks and parentheses. */
static const char *find_module(struct slice text)
{
    if (!slice_ends_with(text, SLICE(")")))
        return NULL;
    size_t depth = 0;
    for (const char *at = slice_end(text) - 1; at > text.data; at--) {
        depth += *at == ')';
        if (*at == '(' && --depth == 0) {
            if (at[-1] == ' ')
                return at;
            break;
        }
    }
    const char *path = slice_find(text, SLICE(" (/"));
    return path ? path + 1 : NULL;
}

static struct slice if_known(struct slice text)
{
    return slice_equal(text, SLICE("[unknown]")) ? SLICE("") : text;
}

struct perf_location perf_parse_location(struct slice lines)
{
    struct slice text = slice_trim_end(slice_split(&lines, '\n'));
    struct perf_location location = {.module = SLICE("")};
    location.address = slice_take_word(&text);
    location.source = slice_trim(slice_split(&lines, '\n'));
    location.is_inlined = slice_strip_suffix(&location.source, SLICE(" (inlined)")) ||
                          slice_strip_suffix(&text, SLICE(" (inlined)"));

    const char *module = location.is_inlined ? NULL : find_module(text);
    if (module) {
        location.module = slice_between(module + 1, slice_end(text) - 1);
        slice_strip_numbered(&location.module, SLICE("+0x"), 16);
        slice_strip_suffix(&location.module, SLICE(" (deleted)"));
        location.module = if_known(location.module);
        text = slice_between(text.data, module);
    }
    text = slice_trim(text);
    slice_strip_numbered(&text, SLICE("+0x"), 16);
    location.symbol = if_known(text);
    return location;
}

static string_id name_of_address(struct profile *profile, const struct perf_location *location)
{
    struct slice module =
        location->module.size ? slice_base_name(location->module) : SLICE("unknown");
    char *text = memory_format("[%.*s <%.*s>]", SLICE_ARGS(module), SLICE_ARGS(location->address));
    string_id name = name_verbatim(profile, slice_of(text));
    free(text);
    return name;
}

static void set_source(struct profile *profile, struct frame *frame, struct slice source)
{
    uint64_t line;
    if (slice_to_number(slice_take_last_digits(&source, 10), &line) && line <= UINT32_MAX &&
        slice_strip_suffix(&source, SLICE(":")) && !slice_equal(source, SLICE("??"))) {
        frame->file = profile_add_string(profile, source);
        frame->line = (uint32_t)line;
    }
}

static bool is_kernel_address(struct slice address)
{
    return address.size == 16 && slice_starts_with(address, SLICE("ffff"));
}

static enum frame_kind kind_of(const struct perf_location *location)
{
    if (location->is_inlined)
        return FRAME_INLINED;
    if (location->module.size)
        return kind_of_module(location->module);
    if (symbol_is_java(location->symbol))
        return FRAME_JIT;
    return location->symbol.size && is_kernel_address(location->address) ? FRAME_KERNEL
                                                                         : FRAME_NATIVE;
}

static void make_frames(struct perf_frames *frames, const struct perf_location *location)
{
    struct profile *profile = frames->profile;
    struct frame frame = {.kind = kind_of(location)};
    frame.module = profile_add_module(profile, location->module, SLICE(""));
    frames->scratch.count = 0;
    if (location->symbol.size && frame.kind == FRAME_JIT) {
        frames_of_jit_symbol(profile, location->symbol, frame.module, &frames->scratch);
        if (frames->parser->options->no_inline)
            frames->scratch.count = 1;
        frame = *profile_frame(profile, frames->scratch.items[--frames->scratch.count]);
    } else if (location->symbol.size) {
        frame.name = name_of_symbol(profile, location->symbol);
    } else {
        frame.flags = FRAME_UNNAMED;
        frame.name = frames->parser->options->addresses
                         ? name_of_address(profile, location)
                         : name_of_unknown(profile, location->module);
    }
    if (profile->detail.lines)
        set_source(profile, &frame, location->source);
    ARRAY_PUSH(&frames->scratch, profile_add_frame(profile, frame));
}

/* Many lines differ only in their offsets, and tidying a name costs far more than splitting one. */
static const struct cached_frames *frames_of_function(struct perf_frames *frames,
                                                      const struct perf_location *location)
{
    bool shows_address = frames->parser->options->addresses && !location->symbol.size;
    struct buffer *key = &frames->key;
    key->size = 0;
    buffer_add_byte(key, (char)(location->is_inlined * 2 + is_kernel_address(location->address)));
    const struct slice parts[] = {
        location->symbol,
        location->module,
        frames->profile->detail.lines ? location->source : SLICE(""),
        shows_address ? location->address : SLICE(""),
    };
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        buffer_add(key, parts[i]);
        buffer_add_byte(key, '\n');
    }
    uint32_t hash = hash_bytes(buffer_slice(key));
    const struct cached_frames *found =
        frame_cache_find(&frames->by_function, buffer_slice(key), hash);
    if (found)
        return found;
    make_frames(frames, location);
    return frame_cache_add(&frames->by_function, buffer_slice(key), hash, frames->scratch.items,
                           frames->scratch.count);
}

static bool has_usual_address(struct slice line)
{
    return line.size > ADDRESS_END && line.data[0] == '\t' && line.data[ADDRESS_END] == ' ' &&
           byte_is_digit(line.data[ADDRESS_END - 1], 16);
}

static const struct cached_frames *frames_of_lines(struct perf_frames *frames, struct slice lines)
{
    /* A user-space address says nothing more, and varies with where the program was loaded. */
    bool can_skip_address =
        has_usual_address(lines) && lines.data[1] == ' ' && !frames->parser->options->addresses;
    struct slice key = can_skip_address ? slice_skip(lines, ADDRESS_END) : lines;
    uint32_t hash = hash_bytes(key);
    const struct cached_frames *found = frame_cache_find(&frames->by_line, key, hash);
    if (LIKELY(found))
        return found;
    struct perf_location location = perf_parse_location(lines);
    found = frames_of_function(frames, &location);
    return frame_cache_add(&frames->by_line, key, hash, found->frames, found->count);
}

/* Takes the last frame's lines off `*chain`. They are empty if only lines with no address remain.
 */
static struct slice take_last_frame(struct perf_frames *frames, struct slice *chain, bool *is_clean)
{
    const char *end = slice_end(*chain);
    while (chain->size) {
        struct slice line = scan_last_line(*chain);
        chain->size -= line.size;
        if (LIKELY(has_usual_address(line)) || perf_is_frame(line))
            return slice_between(line.data, end);
        if (line.data[0] != ' ') {
            parser_skip(frames->parser, line);
            *is_clean = false;
            end = line.data;
        }
    }
    return SLICE("");
}

/* perf also calls a function inlined when only its debug name differs from its symbol. One that
 * really is has the same address as its caller. */
static bool is_inlined_into(struct slice lines, struct slice callers)
{
    struct perf_location location = perf_parse_location(lines);
    return location.is_inlined && slice_equal(location.address, slice_take_word(&callers));
}

/* Drops the steps that `chain` does not share with the trail, and returns the last one left. */
static struct chain_step rejoin(struct chain_trail *trail, node_id root, struct slice chain)
{
    size_t shared = scan_common_suffix(chain, trail->text);
    trail->text = chain;
    for (; trail->steps.count; trail->steps.count--) {
        struct chain_step step = trail->steps.items[trail->steps.count - 1];
        if (step.size < shared || (step.size == shared && shared == chain.size))
            return step;
    }
    return (struct chain_step){.node = root};
}

node_id perf_frames_follow(struct perf_frames *frames, struct chain_trail *trail, node_id root,
                           struct slice chain)
{
    struct chain_step step = rejoin(trail, root, chain);
    struct slice rest = slice_take(chain, chain.size - step.size);
    bool is_clean = true;
    for (struct slice lines; (lines = take_last_frame(frames, &rest, &is_clean)).size;) {
        if (UNLIKELY(frames->parser->options->no_inline) &&
            is_inlined_into(lines, slice_between(slice_end(lines), slice_end(chain))))
            continue;
        const struct cached_frames *found = frames_of_lines(frames, lines);
        for (uint32_t i = 0; i < found->count; i++)
            step.node = profile_child(frames->profile, step.node, found->frames[i]);
        step.depth += found->count;
        step.size = chain.size - rest.size;
        ARRAY_PUSH(&trail->steps, step);
    }
    if (UNLIKELY(step.depth > MOST_FRAMES))
        parser_check_depth(frames->parser, chain.data, step.depth);
    if (!is_clean) /* so that each unreadable line is counted */
        trail->text = SLICE("");
    return step.node;
}

void perf_frames_deinit(struct perf_frames *frames)
{
    frame_cache_deinit(&frames->by_line);
    frame_cache_deinit(&frames->by_function);
    buffer_deinit(&frames->key);
    ARRAY_FREE(&frames->scratch);
}
