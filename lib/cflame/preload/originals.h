/* The functions that the hooks stand in front of. */
#pragma once

#include <dlfcn.h>
#include <grp.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <unistd.h>

/* clang-format off */
#define EACH_HOOK(apply) \
    apply(pthread_create) apply(pthread_sigmask) apply(sigprocmask) apply(dlclose) \
    apply(execve) apply(execv) apply(execvp) apply(execvpe) \
    apply(fexecve) apply(_exit) apply(unshare) apply(setns) \
    apply(setuid) apply(seteuid) apply(setreuid) apply(setresuid) \
    apply(setgid) apply(setegid) apply(setregid) apply(setresgid) \
    apply(sigaction) apply(signal) apply(sigaltstack) \
    apply(setgroups) apply(initgroups) apply(pthread_join) apply(pthread_detach)
/* clang-format on */

#define POINTER_TO(name) typeof(name) *(name);

struct originals {
    EACH_HOOK(POINTER_TO)
};

/* Looks them up at the first call, which may come from a constructor that runs before ours. */
const struct originals *original(void);
