/* Reading a file or standard input. */
#include "lib/base/input.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

struct error *input_open(struct input *input, const char *path)
{
    bool standard = strcmp(path, "-") == 0;
    *input = (struct input){
        .name = standard ? "standard input" : path,
        .fd = standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC),
    };
    return input->fd < 0 ? error_system(errno, "cannot read %s", input->name) : NULL;
}

static struct error *read_fully(struct input *input, char *into, size_t size, size_t *got)
{
    while (*got < size) {
        ssize_t count = read(input->fd, into + *got, size - *got);
        if (count == 0)
            break;
        if (count > 0)
            *got += (size_t)count;
        else if (errno != EINTR)
            return error_system(errno, "cannot read");
    }
    return NULL;
}

struct error *input_peek(struct input *input, size_t size, struct slice *head)
{
    buffer_room(&input->ahead, size);
    TRY(read_fully(input, input->ahead.data, input->ahead_used + size, &input->ahead.size));
    *head = slice_take(slice_skip(buffer_slice(&input->ahead), input->ahead_used), size);
    return NULL;
}

struct error *input_read(struct input *input, void *into, size_t size, size_t *got)
{
    struct slice ready =
        slice_take(slice_skip(buffer_slice(&input->ahead), input->ahead_used), size);
    memcpy(into, ready.data, ready.size);
    input->ahead_used += ready.size;
    *got = ready.size;
    return read_fully(input, into, size, got);
}

void input_close(struct input *input)
{
    close(input->fd);
    buffer_deinit(&input->ahead);
}
