/* Collecting text. Its readers pull from an input, so one runs on a thread at the end of a pipe.
 * A take ends that reader, and the next bytes start another. */
#include "cmd/session/collector.h"

#include <errno.h>

#include "lib/base/digits.h"
#include "lib/base/scan.h"
#include "lib/base/workers.h"
#include "lib/profile/merge.h"
#include "lib/record/descriptor.h"

extern const struct reader dtrace_reader;

struct text_collector {
    const struct reader *reader;
    const struct read_options *options;
    int pipe[2]; /* the thread owns the read end */
    pthread_t thread;
    struct profile profile;
    struct error *error;
    struct buffer unfinished; /* a stack whose count has yet to come */
};

static void *read_text(void *argument)
{
    struct text_collector *text = argument;
    struct input input;
    input_adopt(&input, text->pipe[READ_END], text->reader->name);
    text->error = text->reader->read(&input, text->options, &text->profile);
    input_close(&input);
    return nullptr;
}

static void stop_reading(struct text_collector *text)
{
    if (text->pipe[WRITE_END] < 0)
        return;
    descriptor_close(&text->pipe[WRITE_END]);
    pthread_join(text->thread, nullptr);
}

static void close_text(void *state)
{
    struct text_collector *text = state;
    stop_reading(text);
    error_free(text->error);
    profile_deinit(&text->profile);
    buffer_deinit(&text->unfinished);
    free(text);
}

static struct error *open_text(const struct reader *reader, const struct collector_setup *setup,
                               void **state)
{
    struct text_collector *text = *state = memory_new(1, sizeof *text);
    *text = (struct text_collector){reader, setup->options, {-1, -1}};
    profile_init(&text->profile, setup->detail);
    return nullptr;
}

static struct error *start_reading(struct text_collector *text)
{
    struct error *error =
        descriptor_pipe(text->pipe) ?: worker_start(&text->thread, read_text, text);
    if (error) {
        descriptor_close(&text->pipe[READ_END]);
        descriptor_close(&text->pipe[WRITE_END]);
    }
    return error;
}

/* Hands the reader the first `size` unfinished bytes. */
static struct error *pass_on(struct text_collector *text, size_t size)
{
    struct buffer *bytes = &text->unfinished;
    if (size == 0)
        return nullptr;
    if (text->pipe[WRITE_END] < 0)
        TRY(start_reading(text));
    bool written = descriptor_write(text->pipe[WRITE_END], slice_take(buffer_slice(bytes), size));
    bytes->size -= size;
    memmove(bytes->data, bytes->data + size, bytes->size);
    return written ? nullptr : error_system(errno, "cannot read on");
}

/* A stack ends with a line that is only its count. */
static struct error *feed(void *state, [[maybe_unused]] unsigned source, struct slice bytes)
{
    struct text_collector *text = state;
    size_t searched = text->unfinished.size; /* deliveries are whole lines */
    buffer_add(&text->unfinished, bytes);
    struct slice stacks = buffer_slice(&text->unfinished);
    while (stacks.size > searched && !slice_is_digits(slice_trim(scan_last_line(stacks)), 10))
        stacks.size -= scan_last_line(stacks).size;
    return stacks.size > searched ? pass_on(text, stacks.size) : nullptr;
}

static struct error *take(void *state, [[maybe_unused]] uint64_t until, struct profile *profile)
{
    struct text_collector *text = state;
    stop_reading(text);
    struct error *error = text->error;
    text->error = nullptr;
    error = error ?: profile_merge(profile, &text->profile);
    profile_deinit(&text->profile);
    profile_init(&text->profile, profile->detail);
    return error;
}

static struct error *finish(void *state, struct profile *profile)
{
    struct text_collector *text = state;
    struct error *error = pass_on(text, text->unfinished.size);
    return error_first(take(state, UINT64_MAX, profile), error);
}

static struct error *open_dtrace(const struct collector_setup *setup, void **state)
{
    return open_text(&dtrace_reader, setup, state);
}

const struct collector_kind dtrace_collector = {open_dtrace, feed, take, finish, close_text};
