/* Collecting text. Its readers pull from an input, so one runs on a thread at the end of a pipe. */
#include "cmd/session/collector.h"

#include <errno.h>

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
};

static void *read_text(void *argument)
{
    struct text_collector *text = argument;
    struct input input;
    input_adopt(&input, text->pipe[READ_END], text->reader->name);
    text->error = text->reader->read(&input, text->options, &text->profile);
    input_close(&input);
    return NULL;
}

static void stop_reading(struct text_collector *text)
{
    if (text->pipe[WRITE_END] < 0)
        return;
    descriptor_close(&text->pipe[WRITE_END]);
    pthread_join(text->thread, NULL);
}

static void close_text(void *state)
{
    struct text_collector *text = state;
    stop_reading(text);
    error_free(text->error);
    profile_deinit(&text->profile);
    free(text);
}

static struct error *open_text(const struct reader *reader, const struct collector_setup *setup,
                               void **state)
{
    struct text_collector *text = *state = memory_new(1, sizeof *text);
    *text = (struct text_collector){reader, setup->options, {-1, -1}};
    profile_init(&text->profile, setup->detail);
    struct error *error =
        descriptor_pipe(text->pipe) ?: worker_start(&text->thread, read_text, text);
    if (error) {
        descriptor_close(&text->pipe[READ_END]);
        descriptor_close(&text->pipe[WRITE_END]);
        close_text(text);
    }
    return error;
}

static struct error *feed(void *state, UNUSED unsigned source, struct slice bytes)
{
    struct text_collector *text = state;
    if (descriptor_write(text->pipe[WRITE_END], bytes))
        return NULL;
    return error_system(errno, "cannot read on");
}

static struct error *finish(void *state, struct profile *profile)
{
    struct text_collector *text = state;
    stop_reading(text);
    struct error *error = text->error;
    text->error = NULL;
    return error ?: profile_merge(profile, &text->profile);
}

static struct error *open_dtrace(const struct collector_setup *setup, void **state)
{
    return open_text(&dtrace_reader, setup, state);
}

const struct collector_kind dtrace_collector = {open_dtrace, feed, finish, close_text};
