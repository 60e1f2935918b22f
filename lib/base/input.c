/* Reading a file or standard input. */
#include "lib/base/input.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/relay.h"

void input_adopt(struct input *input, int fd, const char *name)
{
    *input = (struct input){.name = name, .fd = fd};
    struct stat status;
    if (fstat(fd, &status) != 0)
        return;
    if (S_ISFIFO(status.st_mode))
        input->relay = relay_new();
    off_t position = S_ISREG(status.st_mode) ? lseek(fd, 0, SEEK_CUR) : -1;
    if (position >= 0) {
        input->position = (uint64_t)position;
        input->size = (uint64_t)status.st_size;
    }
}

struct error *input_open(struct input *input, const char *path)
{
    bool standard = strcmp(path, "-") == 0;
    const char *name = standard ? "standard input" : path;
    int fd = standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return error_system(errno, "cannot read %s", name);
    input_adopt(input, fd, name);
    return nullptr;
}

static struct error *shrank(void)
{
    return error_new("the file shrank while it was being read; try again once nothing writes it");
}

static void advance(struct input *input, size_t size)
{
    input->position += size;
    if (input->watcher)
        input->watcher->moved(input->watcher, input->position, input->size);
}

static struct error *read_descriptor(struct input *input, char *into, size_t size, size_t *got)
{
    while (*got < size) {
        ssize_t count = relay_read(input->relay, input->fd, into + *got, size - *got);
        if (count == 0) {
            struct stat status;
            bool is_shorter = input->position < input->size && fstat(input->fd, &status) == 0 &&
                              (uint64_t)status.st_size != input->size;
            return is_shorter ? shrank() : nullptr;
        }
        if (count > 0) {
            *got += (size_t)count;
            advance(input, (size_t)count);
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){input->fd, POLLIN}, 1, -1);
        } else if (errno != EINTR) {
            return error_system(errno, "cannot read");
        }
    }
    return nullptr;
}

/* Fills `into` from `*got` up to `size`. */
static struct error *fill(struct input *input, char *into, size_t size, size_t *got)
{
    if (input->ended || *got >= size)
        return nullptr;
    size_t more = 0;
    struct error *error = input->filter
                              ? input->filter->read(input->filter, into + *got, size - *got, &more)
                              : read_descriptor(input, into + *got, size - *got, &more);
    *got += more;
    input->ended = !error && *got < size;
    return error;
}

static struct slice peeked(const struct input *input)
{
    return slice_skip(buffer_slice(&input->ahead), input->ahead_used);
}

struct error *input_peek(struct input *input, size_t size, struct slice *head)
{
    struct slice ready = peeked(input);
    if (ready.size < size && !input->ended) {
        if (input->ahead_used)
            memmove(input->ahead.data, ready.data, ready.size);
        input->ahead.size = ready.size;
        input->ahead_used = 0;
        buffer_room(&input->ahead, size - ready.size);
        TRY(fill(input, input->ahead.data, size, &input->ahead.size));
    }
    *head = slice_take(peeked(input), size);
    return nullptr;
}

struct error *input_read(struct input *input, void *into, size_t size, size_t *got)
{
    struct slice ready = slice_take(peeked(input), size);
    memcpy(into, ready.data, ready.size);
    input_consume(input, ready.size);
    *got = ready.size;
    return fill(input, into, size, got);
}

bool input_defer(struct input *input, size_t size, uint64_t *position)
{
    if (peeked(input).size || input->position + size > input->size ||
        lseek(input->fd, (off_t)size, SEEK_CUR) < 0)
        return false;
    *position = input->position;
    advance(input, size);
    return true;
}

struct error *input_read_at(const struct input *input, void *into, size_t size, uint64_t position)
{
    for (size_t got = 0; got < size;) {
        ssize_t count = pread(input->fd, (char *)into + got, size - got, (off_t)(position + got));
        if (count == 0)
            return shrank();
        if (count > 0)
            got += (size_t)count;
        else if (errno != EINTR)
            return error_system(errno, "cannot read");
    }
    return nullptr;
}

void input_close(struct input *input)
{
    if (input->filter)
        input->filter->close(input->filter);
    else
        close(input->fd);
    relay_free(input->relay);
    buffer_deinit(&input->ahead);
}
