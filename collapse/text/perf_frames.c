/* Parsing perf's call chains, with as little work as can be for a line that was seen before. */
#include "collapse/text/perf_frames.h"

#include "lib/base/digits.h"
#include "lib/base/scan.h"

enum {
    ADDRESS_END = 17, /* perf prints a tab, and an address in 16 columns */
    BATCH_SIZE = 32,
};

struct perf_location {
    struct slice address, symbol, module; /* the last two are empty if unknown */
    struct slice source;                  /* FILE:LINE, or whatever is in its place */
    bool is_inlined;
};

bool perf_is_frame(struct slice line)
{
    return slice_is_digits(slice_take_word(&line), 16);
}

/* Both a symbol and a path may hold blanks and parentheses. */
static const char *find_module(struct slice text)
{
    if (!slice_ends_with(text, SLICE(")")))
        return nullptr;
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
    return path ? path + 1 : nullptr;
}

/* A cookie stands for a deferred user stack that never came. */
static struct slice if_known(struct slice text)
{
    bool is_unknown = slice_equal(text, SLICE("[unknown]")) || slice_equal(text, SLICE("(cookie)"));
    return is_unknown ? SLICE("") : text;
}

/* Splits a frame's line, and the one below it if that is there too. */
static struct perf_location parse_location(struct slice lines)
{
    struct slice text = slice_trim_end(slice_split(&lines, '\n'));
    struct perf_location location = {.module = SLICE("")};
    location.address = slice_take_word(&text);
    location.source = slice_trim(slice_split(&lines, '\n'));
    location.is_inlined = slice_strip_suffix(&location.source, SLICE(" (inlined)")) ||
                          slice_strip_suffix(&text, SLICE(" (inlined)"));

    const char *module = location.is_inlined ? nullptr : find_module(text);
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

static bool has_usual_address(struct slice line)
{
    return line.size > ADDRESS_END && line.data[0] == '\t' && line.data[ADDRESS_END] == ' ' &&
           byte_is_digit(line.data[ADDRESS_END - 1], 16);
}

/* Leaves out what varies within one function. */
static struct frame_key function_key(const struct perf_frames *frames, struct slice lines)
{
    /* Where there is no module, the address shows whether the code is the kernel's. */
    if (has_usual_address(lines) && !frames->parser->options->addresses &&
        (lines.data[1] == ' ' || slice_ends_with(lines, SLICE(")\n"))))
        lines = slice_skip(lines, ADDRESS_END);
    for (size_t size = lines.size; (size = scan_through_last(slice_take(lines, size), '+'));
         size--) {
        struct slice tail = slice_skip(lines, size);
        if (slice_strip_prefix(&tail, SLICE("0x")) && slice_take_digits(&tail, 16).size)
            return frame_key_of(slice_take(lines, size), tail);
    }
    return frame_key_of_text(lines);
}

static const struct cached_frames *frames_of_function(struct perf_frames *frames,
                                                      struct slice lines)
{
    struct frame_key key = function_key(frames, lines);
    const struct cached_frames *found = frame_cache_find(&frames->functions, key);
    if (LIKELY(found))
        return found;
    struct perf_location location = parse_location(lines);
    make_frames(frames, &location);
    return frame_cache_add(&frames->functions, key, frames->scratch.items, frames->scratch.count);
}

/* An address and a length nearly always tell lines apart, and take no branches to hash. */
static struct frame_key call_site_key(struct slice lines)
{
    uint64_t address = 0, middle = 0;
    if (LIKELY(lines.size > ADDRESS_END)) {
        memcpy(&address, lines.data + ADDRESS_END - sizeof address, sizeof address);
        memcpy(&middle, lines.data + lines.size / 2, sizeof middle);
    }
    return (struct frame_key){lines, SLICE(""), hash_number(address + 31 * middle + lines.size)};
}

/* Returns nullptr unless the first line is a frame. Out of line, it keeps the hot loop lean. */
[[gnu::noinline]] static const struct cached_frames *
frames_of_new_lines(struct perf_frames *frames, struct slice lines, bool is_leaf)
{
    if (!has_usual_address(lines) && !perf_is_frame(lines))
        return nullptr;
    const struct cached_frames *found = frames_of_function(frames, lines);
    struct frame_key key = call_site_key(lines);
    /* With so weak a hash, one line for each value keeps every search short. */
    if (!is_leaf && !frame_cache_has_hash(&frames->call_sites, key.hash))
        frame_cache_add(&frames->call_sites, key, found->frames, found->count);
    return found;
}

/* A leaf may be at any instruction, so its line seldom comes again. */
static const struct cached_frames *frames_of_lines(struct perf_frames *frames, struct slice lines,
                                                   bool is_leaf)
{
    const struct cached_frames *found =
        is_leaf ? nullptr : frame_cache_find(&frames->call_sites, call_site_key(lines));
    return LIKELY(found) ? found : frames_of_new_lines(frames, lines, is_leaf);
}

/* perf also calls a function inlined when only its debug name differs from its symbol. One that
 * really is has the same address as its caller. */
static bool is_inlined_into(struct slice lines, struct slice callers)
{
    struct perf_location location = parse_location(lines);
    return location.is_inlined && slice_equal(location.address, slice_take_word(&callers));
}

static void fetch_lines(const struct perf_frames *frames, const char *const *starts, size_t count,
                        const char *end)
{
    for (size_t i = 0; i < count; end = starts[i++])
        frame_cache_fetch_entry(&frames->call_sites,
                                call_site_key(slice_between(starts[i], end)).hash);
}

/* Goes down a chain from its outermost frame. */
struct descent {
    struct slice chain;
    const char *frame_end; /* of the next frame, whose source lines may have been passed */
    struct chain_step step;
};

static void take_line(struct perf_frames *frames, struct chain_trail *trail,
                      struct descent *descent, const char *start)
{
    struct slice chain = descent->chain, lines = slice_between(start, descent->frame_end);
    const struct cached_frames *found = frames_of_lines(frames, lines, start == chain.data);
    if (UNLIKELY(!found) && *start == ' ') /* the source of the frame above */
        return;
    descent->frame_end = start;
    if (UNLIKELY(!found)) {
        parser_skip(frames->parser, slice_split(&lines, '\n'));
        trail->text = SLICE(""); /* so that the line is counted each time */
        return;
    }
    if (UNLIKELY(frames->parser->options->no_inline) &&
        is_inlined_into(lines, slice_between(slice_end(lines), slice_end(chain))))
        return;

    struct chain_step *step = &descent->step;
    for (uint32_t i = 0; i < found->count; i++)
        step->node = profile_child(frames->profile, step->node, found->frames[i]);
    step->depth += found->count;
    step->size = (size_t)(slice_end(chain) - start);
    ARRAY_PUSH(&trail->steps, *step);
}

node_id perf_frames_follow(struct perf_frames *frames, struct chain_trail *trail, node_id root,
                           struct slice chain)
{
    struct chain_step shared = chain_trail_rejoin(trail, root, chain);
    struct slice rest = slice_take(chain, chain.size - shared.size);
    struct descent descent = {chain, slice_end(rest), shared};
    while (rest.size) {
        const char *starts[BATCH_SIZE];
        size_t count = scan_last_lines(rest, starts, BATCH_SIZE);
        fetch_lines(frames, starts, count, slice_end(rest));
        for (size_t i = 0; i < count; i++)
            take_line(frames, trail, &descent, starts[i]);
        rest = slice_between(rest.data, starts[count - 1]);
    }
    if (UNLIKELY(descent.step.depth > MOST_FRAMES))
        parser_check_depth(frames->parser, chain.data, descent.step.depth);
    return descent.step.node;
}

void perf_frames_deinit(struct perf_frames *frames)
{
    frame_cache_deinit(&frames->call_sites);
    frame_cache_deinit(&frames->functions);
    ARRAY_FREE(&frames->scratch);
}
