/* Whether a forked child can start a thread.
 *
 * If another thread was inside dlopen() at the fork, the loader's tables may be half changed, and
 * glibc then ends a process that starts a thread. Nothing that it exports tells of that state, so a
 * throwaway process tries first. */
#pragma once

#include "lib/cflame/sampler/host.h"

/* For the parent: false if it has no threads but the caller and the writer. */
bool trial_is_needed(void);

/* For the child, while the program's handlers are held back. */
bool trial_starts_thread(const struct host *host);
