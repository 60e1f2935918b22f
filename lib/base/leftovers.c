/* The list of what a dying program must remove. */
#include "lib/base/leftovers.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "lib/base/compiler.h"

/* Outputs are written one after another, so only a few are ever listed. */
static const char *paths[16];
static bool is_dying;

/* A signal's handler cannot take a mutex. It can wait for this, since the holder takes no signals
 * and allocates nothing. */
static atomic_flag is_locked = ATOMIC_FLAG_INIT;

static sigset_t lock(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    while (atomic_flag_test_and_set(&is_locked))
        poll(nullptr, 0, 1);
    return before;
}

static void unlock(const sigset_t *before)
{
    atomic_flag_clear(&is_locked);
    pthread_sigmask(SIG_SETMASK, before, nullptr);
}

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
    sigset_t before = lock();
    int fd = is_dying ? -1 : open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    int failure = is_dying ? ECANCELED : errno;
    if (fd >= 0)
        replace(nullptr, path);
    unlock(&before);
    errno = failure;
    return fd;
}

void leftover_add(const char *path)
{
    sigset_t before = lock();
    replace(nullptr, path);
    unlock(&before);
}

void leftover_forget(const char *path)
{
    sigset_t before = lock();
    replace(path, nullptr);
    unlock(&before);
}

void leftover_remove(const char *path)
{
    sigset_t before = lock();
    remove(path);
    replace(path, nullptr);
    unlock(&before);
}

void leftovers_remove_all(void)
{
    sigset_t before = lock();
    is_dying = true;
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (paths[i] && unlink(paths[i]) == 0)
            paths[i] = nullptr;
    for (size_t i = 0; i < COUNT_OF(paths); i++) /* folders, which are empty by now */
        if (paths[i])
            rmdir(paths[i]);
    unlock(&before);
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
