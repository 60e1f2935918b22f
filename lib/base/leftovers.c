/* The list of what a dying program must remove. */
#include "lib/base/leftovers.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "lib/base/compiler.h"
#include "lib/base/handler_lock.h"

/* Outputs are written one after another, so only a few are ever listed. */
static const char *paths[16];
static bool is_dying;
static struct handler_lock lock;

static void replace(const char *old, const char *new)
{
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        if (paths[i] == old) {
            paths[i] = new;
            return;
        }
    }
}

int leftover_create(const char *path, mode_t mode)
{
    handler_lock_take(&lock);
    int fd = is_dying ? -1 : open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    int failure = is_dying ? ECANCELED : errno;
    if (fd >= 0)
        replace(nullptr, path);
    handler_lock_release(&lock);
    errno = failure;
    return fd;
}

void leftover_add(const char *path)
{
    handler_lock_take(&lock);
    replace(nullptr, path);
    handler_lock_release(&lock);
}

void leftover_forget(const char *path)
{
    handler_lock_take(&lock);
    replace(path, nullptr);
    handler_lock_release(&lock);
}

void leftover_remove(const char *path)
{
    handler_lock_take(&lock);
    remove(path);
    replace(path, nullptr);
    handler_lock_release(&lock);
}

void leftovers_remove_all(void)
{
    handler_lock_take(&lock);
    is_dying = true;
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (paths[i] && unlink(paths[i]) == 0)
            paths[i] = nullptr;
    for (size_t i = 0; i < COUNT_OF(paths); i++) /* folders, which are empty by now */
        if (paths[i])
            rmdir(paths[i]);
    handler_lock_release(&lock);
}

void leftovers_die_of(int signal_number)
{
    leftovers_remove_all();
    signal(signal_number, SIG_DFL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, signal_number);
    pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
    raise(signal_number);
    _exit(128 + signal_number); /* a container's first process is immune to its own signals */
}
