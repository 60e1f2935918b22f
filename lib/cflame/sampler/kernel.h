/* System calls, made directly. libc's wrappers are cancellation points, and a host or a sanitizer
 * may have replaced them. All of these are async-signal-safe, and may change errno. */
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define MILLISECOND UINT64_C(1000000)
#define SECOND UINT64_C(1000000000)

static inline uint64_t kernel_time(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

static inline struct timespec kernel_timespec(uint64_t nanoseconds)
{
    return (struct timespec){(time_t)(nanoseconds / SECOND), (long)(nanoseconds % SECOND)};
}

static inline int kernel_thread_id(void)
{
    return (int)syscall(SYS_gettid);
}

/* Signals a thread of this process, or with 0 asks whether it exists. Returns the errno, or 0. */
static inline int kernel_signal_thread(int thread_id, int number)
{
    return syscall(SYS_tgkill, getpid(), thread_id, number) ? errno : 0;
}

static inline void kernel_mask_signals(int how, const sigset_t *set, sigset_t *before)
{
    syscall(SYS_rt_sigprocmask, how, set, before, sizeof(uint64_t));
}

static inline int kernel_open(const char *path, int flags)
{
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC, 0600);
}

static inline long kernel_read(int fd, void *into, size_t size)
{
    return syscall(SYS_read, fd, into, size);
}

static inline int kernel_status(int fd, struct stat *status)
{
    return (int)syscall(SYS_fstat, fd, status);
}

static inline void kernel_close(int fd)
{
    syscall(SYS_close, fd);
}

/* Sleeps while `*word` is `value`, for at most `timeout` nanoseconds. It may wake early. */
static inline void kernel_wait(atomic_int *word, int value, uint64_t timeout)
{
    struct timespec limit = kernel_timespec(timeout);
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, &limit, nullptr, 0);
}

static inline void kernel_store_and_wake(atomic_int *word, int value)
{
    atomic_store(word, value);
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT32_MAX, nullptr, nullptr, 0);
}
