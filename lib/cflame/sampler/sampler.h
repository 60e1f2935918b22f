/* What preloading needs of the sampler, beyond cflame.h. These too leave errno alone, and all but
 * the first do nothing in a child of vfork(). */
#pragma once

#include <signal.h>

#include "lib/cflame/cflame.h"
#include "lib/cflame/sampler/host.h"

enum {
    SAMPLER_SIGNAL = SIGURG
};

/* `host` must last as long as the process. */
int sampler_start(const struct cflame_sampler_options *options, const struct host *host);

/* Samples the calling thread, which is new, without waiting for it to be found. */
void sampler_watch_this_thread(void);

/* Stops the timers and tells the host, before the program gets a signal that it did not ask for. A
 * handler may call it. */
void sampler_give_up_signal(void);

/* Runs `action`, if any, while the process has no thread of ours. A new stream then begins. */
void sampler_without_writer(void (*action)(void *context), void *context);

/* Sees to it that the writer has a stream and the caller's capabilities. One that has both is kept,
 * since the process may have lost the right to begin another stream. */
void sampler_match_writer(void);

/* For a process that is ending: completes the stream, and frees nothing. A handler may call it. */
void sampler_finish(void);
