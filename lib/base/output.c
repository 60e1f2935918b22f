/* Buffered, atomic output. */
#include "lib/base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/leftovers.h"

enum {
    MOST_LINKS = 40
};

static struct slice folder_of(const char *path)
{
    return slice_between(path, slice_base_name(slice_of(path)).data);
}

/* Follows symbolic links, also to a file that does not exist yet. Returns nullptr if the way leads
 * through a name for an open descriptor, as /dev/stdout does: that file is the shell's to replace.
 */
static char *follow_links(const char *path)
{
    char *target = memory_copy_string(path);
    for (int i = 0; i < MOST_LINKS; i++) {
        if (slice_starts_with(slice_of(target), SLICE("/dev/fd/")) ||
            slice_starts_with(slice_of(target), SLICE("/proc/"))) {
            free(target);
            return nullptr;
        }
        char link[PATH_MAX];
        ssize_t size = readlink(target, link, sizeof link);
        if (size <= 0)
            break;
        struct slice folder = link[0] == '/' ? SLICE("") : folder_of(target);
        char *next = memory_format("%.*s%.*s", SLICE_ARGS(folder), (int)size, link);
        free(target);
        target = next;
    }
    return target;
}

static int create_temporary(struct output *output, mode_t mode)
{
    for (;;) {
        char *path = memory_format("%.*s.cflame-%08x.tmp", SLICE_ARGS(folder_of(output->target)),
                                   arc4random());
        output->fd = leftover_create(path, mode);
        if (output->fd >= 0) {
            output->temporary = path;
            return 0;
        }
        int failure = errno;
        free(path);
        if (failure != EEXIST)
            return failure;
    }
}

/* Returns 0 or an errno. With `only_check`, a device or pipe is not opened, since its other end
 * would notice. */
static int open_path(struct output *output, const char *path, mode_t mode, bool only_check)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (!exists && (errno != ENOENT || !*path))
        return errno;
    if (exists && S_ISDIR(old.st_mode))
        return EISDIR;
    if (exists && access(path, W_OK) != 0)
        return errno;

    output->target = !exists || S_ISREG(old.st_mode) ? follow_links(path) : nullptr;
    if (!output->target) {
        if (only_check && exists)
            return 0;
        output->fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY);
        return output->fd < 0 ? errno : 0;
    }
    /* From the start, so that the new file is never open to more people than the old. */
    bool keeps_mode = exists && (mode & 077);
    int failure = create_temporary(output, keeps_mode ? old.st_mode & 0777 : mode);
    if (!failure && keeps_mode) {
        /* Only root may give a file away; anyone else becomes the owner of what they write. */
        [[maybe_unused]] int ignored = fchown(output->fd, old.st_uid, old.st_gid);
        fchmod(output->fd, old.st_mode & 0777);
    }
    return failure;
}

static struct error *start(struct output *output, const char *path, mode_t mode, bool only_check)
{
    bool standard = strcmp(path, "-") == 0;
    output_init_memory(output);
    output->name = memory_copy_string(standard ? "standard output" : path);

    int failure = 0;
    if (!standard)
        failure = open_path(output, path, mode, only_check);
    else if ((output->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)) < 0)
        failure = errno;

    struct error *error =
        failure ? error_system(failure, "cannot write %s", output->name) : nullptr;
    if (error || only_check)
        output_discard(output);
    return error;
}

struct error *output_open(struct output *output, const char *path, mode_t mode)
{
    return start(output, path, mode, false);
}

struct error *output_check(const char *path)
{
    struct output output;
    return start(&output, path, 0666, true);
}

void output_init_memory(struct output *output)
{
    *output = (struct output){.fd = -1};
}

static void write_all(struct output *output, struct slice bytes)
{
    while (bytes.size && !output->failure) {
        ssize_t written = write(output->fd, bytes.data, bytes.size);
        if (written >= 0)
            bytes = slice_skip(bytes, (size_t)written);
        else if (errno == EAGAIN) /* whoever shares a pipe or terminal can set it not to block */
            poll(&(struct pollfd){output->fd, POLLOUT}, 1, -1);
        else if (errno != EINTR)
            output->failure = errno;
    }
}

void output_flush(struct output *output)
{
    if (output->fd < 0)
        return;
    write_all(output, buffer_slice(&output->buffer));
    output->buffer.size = 0;
}

void output_write(struct output *output, struct slice bytes)
{
    if (bytes.size < OUTPUT_BLOCK || output->fd < 0) {
        buffer_add(&output->buffer, bytes);
        output_drain(output);
        return;
    }
    output_flush(output);
    write_all(output, bytes);
}

static void forget_temporary(struct output *output)
{
    leftover_forget(output->temporary);
    free(output->temporary);
    output->temporary = nullptr;
}

struct error *output_commit(struct output *output)
{
    output_flush(output);
    if (close(output->fd) != 0 && !output->failure)
        output->failure = errno;
    output->fd = -1;
    if (output->temporary && !output->failure) {
        if (rename(output->temporary, output->target) == 0)
            forget_temporary(output);
        else
            output->failure = errno;
    }
    struct error *error =
        output->failure ? error_system(output->failure, "cannot write %s", output->name) : nullptr;
    output_discard(output);
    return error;
}

void output_discard(struct output *output)
{
    if (output->fd >= 0)
        close(output->fd);
    if (output->temporary) {
        unlink(output->temporary);
        forget_temporary(output);
    }
    buffer_deinit(&output->buffer);
    free(output->name);
    free(output->target);
    output_init_memory(output);
}
