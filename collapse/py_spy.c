/* Reading py-spy's stacks. */
#include "collapse/py_spy.h"

#include "lib/base/buffer.h"
#include "lib/base/clock.h"
#include "lib/base/digits.h"
#include "lib/profile/names.h"

#define THREAD_START SLICE("thread (")

struct stack_reader {
    struct py_spy_options options;
    struct profile *profile;
    int32_t pid;
    struct buffer name;
};

static uint64_t take_number(struct slice *text, uint64_t otherwise)
{
    uint64_t number;
    return slice_to_number(slice_take_digits(text, 10), &number) && number <= INT32_MAX ? number
                                                                                        : otherwise;
}

static int32_t take_process(struct slice *text, int32_t otherwise)
{
    if (!slice_strip_prefix(text, SLICE("process ")))
        return otherwise;
    struct slice id = slice_split(text, ';');
    return (int32_t)take_number(&id, (uint64_t)otherwise);
}

/* Takes a stack and its count. Names may hold line ends, so it runs to a line that has a count. */
static struct slice take_stack(struct slice *text, uint64_t *count)
{
    const char *start = text->data;
    while (text->size) {
        struct slice line = slice_split(text, '\n');
        if (slice_to_number(slice_take_last_digits(&line, 10), count) &&
            slice_strip_suffix(&line, SLICE(" ")))
            return slice_between(start, slice_end(line));
    }
    *count = 0;
    return SLICE("");
}

/* "thread (12): NAME". A semicolon is part of the name unless a frame follows it. */
static node_id take_thread(struct stack_reader *reader, struct slice *stack, int32_t pid)
{
    struct slice thread = slice_split(stack, ';');
    for (struct slice rest = *stack; rest.size; *stack = rest) {
        struct slice piece = slice_split(&rest, ';');
        if (slice_find(piece, SLICE(" (")))
            break;
        thread = slice_between(thread.data, slice_end(piece));
    }
    slice_strip_prefix(&thread, THREAD_START);
    struct slice id = slice_split(&thread, ')'); /* in hexadecimal if it is not the system's */
    int32_t tid = slice_is_digits(id, 10) ? (int32_t)take_number(&id, 0) : TASK_UNKNOWN;
    bool is_named = slice_strip_prefix(&thread, SLICE(": "));
    return profile_thread_root(reader->profile, is_named ? thread : SLICE("python"), pid, tid);
}

static bool is_python_source(struct slice file)
{
    return slice_starts_with(file, SLICE("<")) || slice_ends_with(file, SLICE(".py")) ||
           slice_ends_with(file, SLICE(".pyx")) || slice_ends_with(file, SLICE(".pyw"));
}

/* Without debug information, a native frame has its module where the file would be. */
static struct frame native_frame(struct profile *profile, struct slice symbol, struct slice place,
                                 bool is_module)
{
    struct frame frame = {.module = is_module ? profile_add_module(profile, place, SLICE("")) : 0};
    struct slice address = symbol;
    if (slice_strip_prefix(&address, SLICE("0x")) && slice_is_digits(address, 16))
        frame.flags = FRAME_UNNAMED;
    frame.name = frame.flags ? name_of_unknown(profile, place) : name_of_symbol(profile, symbol);
    return frame;
}

/* "NAME (FILE:LINE)". Many functions are called "run" or "<module>", so the file is part of a
 * Python function's name. */
static frame_id add_frame(struct stack_reader *reader, struct slice text)
{
    struct profile *profile = reader->profile;
    const char *bracket = slice_find(text, SLICE(" (")) ?: slice_end(text);
    struct slice name = slice_between(text.data, bracket);
    struct slice file = slice_skip(text, name.size + 2);
    slice_strip_suffix(&file, SLICE(")"));
    struct slice line = slice_between(file.data, slice_end(file));
    bool has_line = slice_strip_numbered(&file, SLICE(":"), 10);
    line = slice_skip(line, file.size + 1);

    struct frame frame = {.kind = FRAME_JIT};
    if (reader->options.native && !is_python_source(file)) {
        frame = native_frame(profile, name, file, !has_line);
    } else {
        reader->name.size = 0;
        buffer_add(&reader->name, name);
        if (file.size && !(reader->options.shows_lines && has_line))
            buffer_format(&reader->name, " (%.*s)", SLICE_ARGS(file));
        frame.name = name_verbatim(profile, buffer_slice(&reader->name));
    }
    if (has_line && profile->detail.lines) {
        frame.file = profile_add_string(profile, file);
        frame.line = (uint32_t)take_number(&line, 0);
    }
    return profile_add_frame(profile, frame);
}

static uint64_t read_stack(struct stack_reader *reader, struct slice *text)
{
    struct profile *profile = reader->profile;
    int32_t pid = take_process(text, reader->pid);
    uint64_t count;
    struct slice stack = take_stack(text, &count);
    if (count == 0)
        return 0;
    node_id node = take_thread(reader, &stack, pid);
    for (size_t depth = 0; stack.size && depth < MOST_FRAMES; depth++) {
        const char *end = slice_find(stack, SLICE(");")); /* a path may hold a semicolon */
        struct slice frame = end ? slice_between(stack.data, end + 1) : stack;
        node = profile_child(profile, node, add_frame(reader, frame));
        stack = slice_skip(stack, frame.size + 1);
    }
    profile_add(profile, node, (struct tally){count * (SECOND / profile->facts.frequency), count});
    return count;
}

uint64_t py_spy_read(struct slice text, struct py_spy_options options, struct profile *profile)
{
    struct stack_reader reader = {options, profile};
    struct slice heading = slice_split(&text, '\n');
    slice_strip_prefix(&heading, SLICE("# process "));
    reader.pid = (int32_t)take_number(&heading, 0);
    slice_strip_prefix(&heading, SLICE(" at "));
    profile->facts.frequency = (uint32_t)take_number(&heading, 1) ?: 1;
    profile->facts.unit = UNIT_NANOSECONDS;
    profile->facts.has_samples = true;
    profile->facts.wall_clock = options.idle;

    uint64_t samples = 0;
    while (text.size) {
        if (slice_starts_with(text, THREAD_START) || slice_starts_with(text, SLICE("process ")))
            samples += read_stack(&reader, &text);
        else
            slice_split(&text, '\n');
    }
    buffer_deinit(&reader.name);
    return samples;
}
