/* What differs between a program that links the library and one that it is preloaded into. */
#pragma once

#include <pthread.h>
#include <stdint.h>

/* Counts that rise when libraries come and go. */
struct library_changes {
    uint64_t loads, unloads;
};

struct host {
    /* Returns a descriptor for a stream, or -1 with errno set. */
    int (*open)(const char *path);
    struct library_changes (*library_changes)(void);
    int (*create_thread)(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
    void (*signal_was_taken)(const char *path); /* may be nullptr */

    bool opens_at_first_sample; /* as a forked child always does, which spares brief ones */
    bool children_share_path;
    bool gives_up_at_error; /* since nobody will name another file */

    /* The writer gets a table of descriptors to itself, where the kernel allows. The program then
     * can neither see, close nor overwrite them, but the writer must not be its last thread. */
    bool hides_descriptors;
};

/* For a program that links the library. */
extern const struct host linking_host;
