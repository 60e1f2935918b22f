/* Following fork() with handlers that may use malloc(). */
#pragma once

#include <pthread.h>
#include <stdlib.h>

/* An allocator such as jemalloc registers its own handlers at its first use. They must come first,
 * so that it is locked after `before` and unlocked again before the other two. */
static inline void forks_follow(void (*before)(void), void (*in_parent)(void),
                                void (*in_child)(void))
{
    void *volatile first_use = malloc(1);
    free(first_use);
    pthread_atfork(before, in_parent, in_child);
}
