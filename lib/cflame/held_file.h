/* A file that we keep open inside someone else's program. A daemon may close every descriptor, and
 * then open a file of its own under our number. */
#pragma once

#include <errno.h>
#include <sys/stat.h>

struct held_file {
    int fd;
    int (*get_status)(int fd, struct stat *status); /* fstat(), or a direct system call */
    struct stat identity;
};

/* Notes which file `fd` is. Returns 0, or the errno of this or of the call that gave -1. */
static inline int held_file_identify(struct held_file *file)
{
    return file->fd < 0 || file->get_status(file->fd, &file->identity) ? errno : 0;
}

static inline bool held_file_is_ours(const struct held_file *file)
{
    struct stat now;
    return file->fd >= 0 && file->get_status(file->fd, &now) == 0 &&
           now.st_dev == file->identity.st_dev && now.st_ino == file->identity.st_ino;
}
