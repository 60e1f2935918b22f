/* Keeping a command's output off the live screen. */
#include "cmd/session/live_output.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "cmd/message.h"
#include "lib/base/scan.h"
#include "lib/base/workers.h"
#include "lib/record/descriptor.h"

enum {
    MOST_KEPT = 1 << 20, /* more than most scrollbacks hold, and quick to print */
    MOST_SHOWN = 256 << 10,
    MOST_LAST_READS = 64, /* the command's children may write on for ever */
};

static struct error *open_pseudo_terminal(struct live_output *output)
{
    output->terminal = open("/dev/tty", O_WRONLY | O_CLOEXEC);
    output->ours = posix_openpt(O_RDWR | O_NOCTTY);
    if (output->terminal >= 0 && output->ours >= 0 && grantpt(output->ours) == 0 &&
        unlockpt(output->ours) == 0)
        output->theirs = open(ptsname(output->ours), O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (output->theirs < 0)
        return error_system(errno, "cannot make a terminal for the command's output");
    fcntl(output->ours, F_SETFD, FD_CLOEXEC);

    struct winsize size;
    if (ioctl(output->terminal, TIOCGWINSZ, &size) == 0)
        ioctl(output->theirs, TIOCSWINSZ, &size);
    struct termios modes;
    tcgetattr(output->theirs, &modes);
    modes.c_oflag &= ~(tcflag_t)OPOST; /* the real terminal will do that */
    tcsetattr(output->theirs, TCSANOW, &modes);
    return nullptr;
}

struct error *live_output_init(struct live_output *output)
{
    *output = (struct live_output){
        .ours = -1, .theirs = -1, .file = -1, .stop = {-1, -1}, .lock = PTHREAD_MUTEX_INITIALIZER};
    TRY(open_pseudo_terminal(output));
    if (isatty(STDIN_FILENO)) /* the keys are the screen's */
        output->streams[STDIN_FILENO] = MAX(open("/dev/null", O_RDONLY | O_CLOEXEC), 0);
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++)
        if (isatty(stream))
            output->streams[stream] = output->theirs;
    return descriptor_pipe(output->stop);
}

static void pass_on_kept(struct live_output *output)
{
    descriptor_write(output->terminal, buffer_slice(&output->kept));
    output->kept.size = 0;
}

/* The file is made only for an output that needs it. */
static void add_to_file(struct live_output *output, struct slice bytes)
{
    if (!output->path)
        output->file_error = descriptor_temporary(&output->file, &output->path);
    if (!output->file_error && !descriptor_write(output->file, bytes))
        output->file_error = error_system(errno, "cannot write %s", output->path);
}

/* What stays starts with a whole line, unless that is very long. */
static void file_older_part(struct live_output *output)
{
    struct buffer *kept = &output->kept;
    struct slice older = slice_take(buffer_slice(kept), kept->size - MOST_KEPT);
    size_t lines = scan_through_last(older, '\n');
    older.size = older.size - lines < MOST_SHOWN ? lines : older.size;
    add_to_file(output, older);
    kept->size -= older.size;
    memmove(kept->data, kept->data + older.size, kept->size);
}

/* With the lock held. Returns whether there was anything to read. */
static bool read_more(struct live_output *output)
{
    if (!descriptor_wait(output->ours, 0) || !descriptor_read(output->ours, &output->kept))
        return false;
    if (output->passes_on)
        pass_on_kept(output);
    else if (output->kept.size > 2 * (size_t)MOST_KEPT)
        file_older_part(output);
    return true;
}

static void read_the_rest(struct live_output *output)
{
    for (int reads = 0; reads < MOST_LAST_READS && read_more(output); reads++)
        continue;
}

static void *drain(void *argument)
{
    struct live_output *output = argument;
    struct pollfd sources[] = {{output->ours, POLLIN}, {output->stop[READ_END], POLLIN}};
    while (!sources[1].revents) {
        poll(sources, COUNT_OF(sources), -1);
        pthread_mutex_lock(&output->lock);
        (void)read_more(output);
        if (sources[1].revents)
            read_the_rest(output);
        pthread_mutex_unlock(&output->lock);
    }
    return nullptr;
}

struct error *live_output_begin(struct live_output *output)
{
    TRY(worker_start(&output->thread, drain, output));
    output->has_thread = true;
    return nullptr;
}

void live_output_copy(struct live_output *output, struct buffer *tail)
{
    pthread_mutex_lock(&output->lock);
    struct slice kept = buffer_slice(&output->kept);
    tail->size = 0;
    buffer_add(tail, slice_skip(kept, kept.size - MIN(kept.size, MOST_SHOWN)));
    pthread_mutex_unlock(&output->lock);
}

void live_output_pass_on(struct live_output *output)
{
    pthread_mutex_lock(&output->lock);
    read_the_rest(output);
    if (output->path)
        add_to_file(output, buffer_slice(&output->kept));
    pass_on_kept(output);
    output->passes_on = true;
    pthread_mutex_unlock(&output->lock);
}

static void tell_of_file(const struct live_output *output)
{
    if (output->file_error)
        message("only the end of the command's output was printed, and the rest was not all kept: "
                "%s",
                output->file_error->message);
    else if (output->path)
        message("only the end of the command's output was printed; all that it wrote behind the "
                "screen is in %s",
                output->path);
}

void live_output_deinit(struct live_output *output)
{
    descriptor_close(&output->stop[WRITE_END]);
    if (output->has_thread)
        pthread_join(output->thread, nullptr);
    tell_of_file(output);
    error_free(output->file_error);
    free(output->path);
    descriptor_close(&output->file);
    descriptor_close(&output->stop[READ_END]);
    descriptor_close(&output->ours);
    descriptor_close(&output->theirs);
    descriptor_close(&output->terminal);
    if (output->streams[STDIN_FILENO])
        close(output->streams[STDIN_FILENO]);
    buffer_deinit(&output->kept);
}
