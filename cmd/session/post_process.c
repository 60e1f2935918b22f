/* Filtering folded stacks through the user's command, and keeping them if the rest fails. */
#include "cmd/session/post_process.h"

#include <errno.h>
#include <unistd.h>

#include "cmd/message.h"
#include "cmd/session/open.h"
#include "lib/base/leftovers.h"
#include "lib/record/child.h"
#include "lib/record/descriptor.h"

extern const struct reader folded_reader;

struct error *post_process_check(const struct pipeline *pipeline, const char *command)
{
    if (command && pipeline->detail.timeline)
        return error_new("--post-process works on folded stacks, which have no order in time, so "
                         "it cannot make a flame chart or a timeline");
    return nullptr;
}

/* Writes folded stacks to a new private file. The caller forgets `*path` as a leftover and frees
 * it, even after an error. */
static struct error *set_aside(const struct pipeline *pipeline, const struct profile *profile,
                               char **path)
{
    int fd;
    TRY(descriptor_temporary(&fd, path));
    leftover_add(*path);
    close(fd);
    struct output output;
    struct error *error = output_open(&output, *path, 0600);
    if (!error) {
        error = writer_named("folded")->write(profile, &pipeline->render, &output);
        error = error_first(error, output_commit(&output));
    }
    if (error)
        unlink(*path);
    return error;
}

/* `stacks` is a descriptor for the standard input of the command. */
static struct error *run_filter(const struct pipeline *pipeline, const char *command, int stacks,
                                struct profile *filtered)
{
    int output[2];
    TRY(descriptor_pipe(output));
    char *const argv[] = {"/bin/sh", "-c", (char *)command, nullptr};
    pid_t pid;
    struct error *error = child_start(&(struct child_setup){argv, stacks, output[WRITE_END]}, &pid);
    close(output[WRITE_END]);
    struct input input;
    input_adopt(&input, output[READ_END], "its output");
    struct read_options options = {.threads = pipeline->threads, .no_differential = true};
    bool started = !error;
    error = error ?: folded_reader.read(&input, &options, filtered);
    input_close(&input);

    int status = started ? child_wait(pid) : 0;
    if (error || status == 0)
        return error;
    char *end = child_describe_end(status);
    error = error_new("the command %s", end);
    free(end);
    return error;
}

/* Folded text has lost all that is known about the recording as a whole. */
static void restore_facts(struct profile *filtered, const struct profile *original)
{
    struct facts *facts = &filtered->facts;
    unsigned scale = facts->scale;
    *facts = original->facts;
    facts->scale = scale;
    facts->has_samples = false;
    for (int fact = 0; fact < FACT_TEXT_COUNT; fact++)
        profile_set_fact(filtered, fact, profile_fact(original, fact));
    uint64_t before = original->tree.total.weight, after = filtered->tree.total.weight;
    if (scale == original->facts.scale && after < before)
        facts->quality[QUALITY_FILTERED] += before - after;
}

static struct error *filter(const struct pipeline *pipeline, const char *command,
                            const struct profile *profile, struct profile *filtered)
{
    char *path;
    struct input stacks;
    struct error *error = set_aside(pipeline, profile, &path) ?: input_open(&stacks, path);
    if (!error) {
        error = run_filter(pipeline, command, stacks.fd, filtered);
        input_close(&stacks);
        if (!error)
            unlink(path);
        error = error_context(error, "--post-process (the unfiltered stacks are in %s)", path);
    }
    leftover_forget(path);
    free(path);
    restore_facts(filtered, profile);
    return error;
}

/* The outputs were checked at the start, but a folder can go or a disk fill up meanwhile, and a
 * recording may be hard to make again. */
static struct error *write_or_rescue(const struct pipeline *pipeline, const struct profile *profile)
{
    struct error *error = pipeline_write(pipeline, profile);
    if (!error || !error->system_code || error->system_code == EPIPE || profile_is_empty(profile))
        return error;
    char *path;
    struct error *not_rescued = set_aside(pipeline, profile, &path);
    if (!not_rescued)
        error = error_first(error_new("%s\nThe stacks are in %s, which cflame-render can draw",
                                      error->message, path),
                            error);
    error_free(not_rescued);
    leftover_forget(path);
    free(path);
    return error;
}

struct error *post_process_and_write(const struct pipeline *pipeline, const char *command,
                                     struct profile *profile)
{
    TRY(pipeline_shape(pipeline, profile));
    struct profile filtered;
    profile_init(&filtered, profile->detail);
    struct error *error = command ? filter(pipeline, command, profile, &filtered) : nullptr;
    error = error ?: write_or_rescue(pipeline, command ? &filtered : profile);
    profile_deinit(&filtered);
    TRY(error);

    /* The graph is written, so this is no reason to hide the workload's exit status. */
    struct error *not_opened = open_outputs(pipeline);
    if (not_opened)
        message_error(not_opened);
    return nullptr;
}
