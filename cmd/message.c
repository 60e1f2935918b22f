/* Messages on standard error. */
#include "cmd/message.h"

#include <pthread.h>
#include <unistd.h>

#include "lib/base/text.h"

#define ERASE_LINE "\r\033[K"

static const char *program = "cflame";
static enum verbosity chosen_verbosity;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool status_is_shown;

void message_set_program(const char *name)
{
    program = name;
}

void message_set_verbosity(enum verbosity verbosity)
{
    chosen_verbosity = verbosity;
}

/* Replaces the status line, if there is one, with `text`. */
static void show(struct slice text, bool is_status)
{
    pthread_mutex_lock(&lock);
    fprintf(stderr, "%s%.*s", status_is_shown ? ERASE_LINE : "", SLICE_ARGS(text));
    status_is_shown = is_status;
    pthread_mutex_unlock(&lock);
}

static void say(struct slice text)
{
    struct buffer lines = {0};
    buffer_format(&lines, "%s: ", program);
    do {
        text_add_printable(&lines, slice_split(&text, '\n'));
        buffer_add_string(&lines, text.size ? "\n  " : "\n");
    } while (text.size);
    show(buffer_slice(&lines), false);
    buffer_deinit(&lines);
}

static void say_at(enum verbosity verbosity, const char *format, va_list arguments)
{
    if (chosen_verbosity < verbosity)
        return;
    char *text = memory_vformat(format, arguments);
    say(slice_of(text));
    free(text);
}

void message_error(struct error *error)
{
    say(slice_of(error->message));
    error_free(error);
}

void message(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say_at(VERBOSITY_NORMAL, format, arguments);
    va_end(arguments);
}

void message_detail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say_at(VERBOSITY_DETAILED, format, arguments);
    va_end(arguments);
}

bool message_has_terminal(struct winsize *window)
{
    return chosen_verbosity != VERBOSITY_QUIET && tcgetpgrp(STDERR_FILENO) == getpgrp() &&
           ioctl(STDERR_FILENO, TIOCGWINSZ, window) == 0;
}

void message_status(const char *format, ...)
{
    struct winsize window;
    if (!message_has_terminal(&window))
        return;

    va_list arguments;
    va_start(arguments, format);
    char *text = memory_vformat(format, arguments);
    va_end(arguments);
    struct buffer line = {0};
    buffer_format(&line, "%s: ", program);
    text_add_printable(&line, slice_of(text));

    /* A line that wrapped could not be erased. */
    struct slice rest = buffer_slice(&line);
    for (int room = (window.ws_col ? window.ws_col : 80) - 2; rest.size && room > 0;)
        room -= text_next(&rest).columns;
    show(slice_between(line.data, rest.data), true);
    buffer_deinit(&line);
    free(text);
}

void message_clear_status(void)
{
    show(SLICE(""), false);
}
