/* Running a recorder that is another program. */
#include "lib/record/tool.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/base/workers.h"
#include "lib/record/descriptor.h"

#define NUDGE_INTERVAL (250 * MILLISECOND)
#define USUAL_PATIENCE (20 * SECOND) /* dtrace, for one, names frames before it prints them */

enum {
    READ_SIZE = 256 << 10, /* stays in the cache until it is trimmed */
    LOG_SIZE = 8 << 10,
    LAST_WORDS = 12, /* lines */
};

int tool_find(const char *name, char **path)
{
    return child_find_program(name, nullptr, path) ? child_find_program(name, "/usr/sbin", path)
                                                   : 0;
}

struct error *tool_init(struct tool *tool, const struct tool_kind *kind, struct recorder *recorder)
{
    *tool = (struct tool){.kind = kind, .recorder = recorder};
    const char *chosen = getenv(kind->variable);
    if (chosen && *chosen) {
        int failure = child_find_program(chosen, nullptr, &tool->path);
        return failure
                   ? error_system(failure, "cannot run %s, which %s names", chosen, kind->variable)
                   : nullptr;
    }
    if (tool_find(kind->name, &tool->path) == 0)
        return nullptr;
    return error_new("%s is not installed, or not in PATH\n%s\n%s=FILE names one elsewhere",
                     kind->name, kind->to_install, kind->variable);
}

/* ---- The draining thread ---- */

struct drain {
    struct tool *tool;
    struct buffer raw, out, line;
    bool announced;
};

static bool drain_output(struct drain *drain)
{
    struct tool *tool = drain->tool;
    drain->raw.size = 0;
    if (!descriptor_read(tool->child.output, &drain->raw))
        return false;
    tool->bad_output = tool->kind->take_output(tool, buffer_slice(&drain->raw), &drain->out);
    tool->last_heard = clock_now();
    return true;
}

static void keep_log_line(struct tool *tool, struct slice line)
{
    if (!tool->kind->take_log_line(tool, line))
        return;
    if (tool->log.size > 2 * (size_t)LOG_SIZE) {
        memmove(tool->log.data, tool->log.data + tool->log.size - LOG_SIZE, LOG_SIZE);
        tool->log.size = LOG_SIZE;
    }
    buffer_format(&tool->log, "%.*s\n", SLICE_ARGS(line));
}

static bool drain_errors(struct drain *drain)
{
    drain->raw.size = 0;
    bool open = descriptor_read(drain->tool->child.errors, &drain->raw);
    if (!open)
        buffer_add_byte(&drain->raw, '\n');
    for (size_t i = 0; i < drain->raw.size; i++) {
        char byte = drain->raw.data[i];
        if (byte == '\n' && drain->line.size) {
            keep_log_line(drain->tool, buffer_slice(&drain->line));
            drain->line.size = 0;
        } else if (byte != '\n' && byte != '\0' && drain->line.size < LOG_SIZE) {
            buffer_add_byte(&drain->line, byte);
        }
    }
    return open;
}

/* Output is held until the program is ready, so that a failed start delivers nothing. */
static void pass_on(struct drain *drain)
{
    struct tool *tool = drain->tool;
    if (tool->settle_time && tool->last_heard && clock_now() - tool->last_heard > tool->settle_time)
        tool->seems_ready = true;
    if (tool->seems_ready && !drain->announced)
        drain->announced = descriptor_write(tool->news[WRITE_END], SLICE("!"));
    if (drain->announced && drain->out.size) {
        const struct recorder_client *client = &tool->recorder->client;
        tool->delivering = true;
        client->deliver(client->context, 0, buffer_slice(&drain->out));
        tool->delivering = false;
        drain->out.size = 0;
    }
}

static void *drain_tool(void *argument)
{
    struct tool *tool = argument;
    struct drain drain = {.tool = tool};
    buffer_room(&drain.raw, READ_SIZE);
    system_hurry();
    struct pollfd pipes[] = {{tool->child.output, POLLIN}, {tool->child.errors, POLLIN}};
    while (!tool->bad_output && !tool->abandoned) {
        if (pipes[0].fd < 0 && (pipes[1].fd < 0 || tool->signed_off))
            break;
        if (poll(pipes, COUNT_OF(pipes), NUDGE_INTERVAL / MILLISECOND) < 0)
            continue;
        if (pipes[0].revents && !drain_output(&drain))
            pipes[0].fd = -1;
        if (pipes[1].revents && !drain_errors(&drain))
            pipes[1].fd = -1;
        pass_on(&drain);
    }
    buffer_deinit(&drain.raw);
    buffer_deinit(&drain.out);
    buffer_deinit(&drain.line);
    descriptor_close(&tool->news[WRITE_END]);
    if (drain.announced) {
        tool->recorder->ended = true;
        tool->recorder->client.wake();
    }
    return nullptr;
}

/* ---- Starting and stopping ---- */

/* A user may signal sudo, which passes the signal on unless it came from sudo's own group. */
static void watch_over(pid_t recorder)
{
    setpgid(0, 0);
    char byte;
    if (read(STDIN_FILENO, &byte, 1) <= 0) {
        kill(recorder, SIGTERM);
        kill(recorder, SIGCONT);
    }
}

/* Once the thread has ended. The watchdog goes first, while the PID is still the program's. */
static void reap(struct tool *tool)
{
    descriptor_close(&tool->news[READ_END]);
    descriptor_close(&tool->news[WRITE_END]);
    helper_stop(&tool->watchdog);
    tool->status = piped_child_finish(&tool->child);
}

static void join_thread(struct tool *tool)
{
    pthread_join(tool->thread, nullptr);
    tool->draining = false;
    if (tool->log.size)
        tool->recorder->client.trace(buffer_string(&tool->log));
}

static struct error *run_until_ready(struct tool *tool, const word_list *words, bool *started)
{
    struct buffer quoted = {0};
    words_quote(&quoted, (const char *const *)words->items);
    tool->recorder->client.trace(buffer_string(&quoted));
    buffer_deinit(&quoted);

    tool->log.size = 0;
    tool->last_heard = 0;
    tool->signed_off = false;
    tool->news[READ_END] = tool->news[WRITE_END] = -1;
    struct child_setup setup = {words->items, .environment = tool->environment,
                                .before_exec = tool->before_exec};
    TRY(piped_child_start(&tool->child, setup));
    descriptor_never_block(tool->child.input);
    if (tool->greeting)
        tool_tell(tool, tool->greeting);
    struct error *error = helper_start(&tool->watchdog, "watchdog", watch_over, tool->child.pid)
?: descriptor_pipe(tool->news) ?: worker_start(&tool->thread, drain_tool, tool);
    if (!error) {
        char ready;
        tool->draining = true;
        *started = read(tool->news[READ_END], &ready, 1) == 1;
        if (*started)
            return nullptr;
        join_thread(tool);
        error = error_context(tool->bad_output, "%s", tool->path);
        tool->bad_output = nullptr;
    }
    if (error)
        kill(tool->child.pid, SIGTERM);
    reap(tool);
    return error;
}

struct error *tool_start(struct tool *tool, const word_list *arguments, bool *started)
{
    const struct request *request = tool->recorder->request;
    const struct sudo *sudo = tool->recorder->sudo;
    word_list words = {0};
    if (sudo)
        sudo_add_prefix(sudo, &words);
    words_add(&words, "%s", tool->path);
    for (size_t i = 0; i < arguments->count; i++)
        words_add(&words, "%s", arguments->items[i]);
    for (size_t i = 0; i < request->argument_count; i++)
        words_add(&words, "%s", request->arguments[i]);

    *started = false;
    struct error *error = run_until_ready(tool, &words, started);
    if (!error && !*started && sudo && sudo_wants_password(buffer_string(&tool->log)))
        error = sudo_authenticate(sudo) ?: run_until_ready(tool, &words, started);
    if (!error && !*started && sudo)
        error = sudo_explain(buffer_string(&tool->log), tool->path);
    words_free(&words);
    return error;
}

void tool_tell(struct tool *tool, const char *command)
{
    if (tool->child.pid)
        descriptor_write(tool->child.input, slice_of(command));
}

/* Returns whether it took a signal. */
static bool wait_for_end(struct tool *tool)
{
    bool signalled = !tool->kind->stop_command && !tool->recorder->ended;
    if (signalled)
        kill(tool->child.pid, SIGINT);
    else if (tool->kind->stop_command)
        tool_tell(tool, tool->kind->stop_command);

    /* Time in which we were not listening, being stopped or busy ourselves, is no silence. */
    uint64_t silence = 0, heard = 0;
    while (!descriptor_wait(tool->news[READ_END], NUDGE_INTERVAL)) {
        silence = tool->delivering || heard != tool->last_heard ? 0 : silence + NUDGE_INTERVAL;
        heard = tool->last_heard;
        if (silence >= (tool->kind->patience ?: USUAL_PATIENCE)) {
            tool->abandoned = true;
        } else if (!signalled) { /* only once: at a second SIGINT, dtrace drops its output */
            kill(tool->child.pid, SIGINT);
            signalled = true;
        }
        kill(tool->child.pid, SIGCONT);
    }
    return signalled;
}

struct error *tool_stop(struct tool *tool, bool surprise)
{
    bool signalled = wait_for_end(tool);
    join_thread(tool);
    if (tool->abandoned || tool->bad_output)
        kill(tool->child.pid, tool->abandoned ? SIGKILL : SIGTERM);
    else if (tool->signed_off && !surprise)
        return nullptr; /* the kernel takes milliseconds to clear up after it: draw meanwhile */
    reap(tool);

    struct error *bad_output = tool->bad_output;
    tool->bad_output = nullptr;
    if (bad_output)
        return error_context(bad_output, "%s's output", tool->kind->name);
    if (tool->abandoned)
        return error_new("%s did not stop when asked, and was killed", tool->kind->name);
    bool obeyed = signalled && WIFSIGNALED(tool->status) && WTERMSIG(tool->status) == SIGINT;
    return tool->status == 0 || obeyed ? nullptr : tool_failure(tool);
}

bool tool_said(struct tool *tool, const char *phrase)
{
    return strstr(buffer_string(&tool->log), phrase);
}

struct error *tool_failure(struct tool *tool)
{
    struct slice words = slice_trim(buffer_slice(&tool->log)), rest = words;
    for (int lines = 0; lines < LAST_WORDS && rest.size; lines++)
        rest = slice_between(rest.data, slice_find_last(rest, '\n') ?: rest.data);
    words = slice_trim(slice_skip(words, rest.size));

    char *end = child_describe_end(tool->status);
    struct error *error = error_new("%s %s%s%.*s", tool->kind->name, end,
                                    words.size ? "\nIt said: " : "", SLICE_ARGS(words));
    free(end);
    return error;
}

struct error *tool_refuse_arguments(const struct tool *tool, const char *const *prefixes,
                                    const char *instead)
{
    const struct request *request = tool->recorder->request;
    for (size_t i = 0; i < request->argument_count; i++) {
        const char *word = request->arguments[i];
        bool refused = strcmp(word, "--") == 0;
        for (const char *const *prefix = prefixes; *prefix; prefix++)
            refused |= slice_starts_with(slice_of(word), slice_of(*prefix));
        if (refused)
            return error_new("--recorder-arg: '%s' would take %s out of cflame's hands; %s", word,
                             tool->kind->name, instead);
    }
    return nullptr;
}

void tool_deinit(struct tool *tool)
{
    if (tool->draining)
        error_free(tool_stop(tool, false));
    if (tool->child.pid)
        reap(tool);
    buffer_deinit(&tool->log);
    words_free(&tool->environment);
    free(tool->path);
}
