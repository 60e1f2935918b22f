/* The sampler in a program that links the library. */
#include "lib/cflame/sampler/host.h"

#include <link.h>
#include <sys/stat.h>

#include "lib/cflame/sampler/kernel.h"

/* An older file is replaced, not reused: others may be able to read it, or have it open. */
static int create_file(const char *path)
{
    struct stat status;
    if (lstat(path, &status) == 0 && S_ISREG(status.st_mode))
        unlink(path);
    int fd = kernel_open(path, O_WRONLY | O_CREAT | O_TRUNC);
    if (fd < 0 || syscall(SYS_fstat, fd, &status) || !S_ISREG(status.st_mode) ||
        !(status.st_mode & (S_IRWXG | S_IRWXO)) || syscall(SYS_fchmod, fd, S_IRUSR | S_IWUSR) == 0)
        return fd;
    kernel_close(fd);
    errno = EPERM;
    return -1;
}

static int read_counts(struct dl_phdr_info *library, [[maybe_unused]] size_t size, void *changes)
{
    *(struct library_changes *)changes =
        (struct library_changes){library->dlpi_adds, library->dlpi_subs};
    return 1;
}

static struct library_changes ask_loader(void)
{
    struct library_changes changes = {0};
    dl_iterate_phdr(read_counts, &changes);
    return changes;
}

const struct host linking_host = {create_file, ask_loader, pthread_create};
