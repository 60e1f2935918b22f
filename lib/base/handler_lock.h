/* A lock that a signal's handler may take, as may the handler for exhausted memory. Its holder
 * takes no signals, and must be brief and allocate nothing. All zeroes is an open one. */
#pragma once

#include <poll.h>
#include <signal.h>
#include <stdatomic.h>

struct handler_lock {
    atomic_bool is_held;
    sigset_t holders_mask;
};

static inline void handler_lock_take(struct handler_lock *lock)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    while (atomic_exchange(&lock->is_held, true))
        poll(nullptr, 0, 1);
    lock->holders_mask = before;
}

static inline void handler_lock_release(struct handler_lock *lock)
{
    sigset_t before = lock->holders_mask;
    lock->is_held = false;
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
}
