/* What the py-spy recorder delivers, into a profile. It is folded text, but one whose frames hold
 * threads, processes and source lines, and in which nothing is escaped:
 *
 *     # process 12 at 100 Hz
 *     process 12;thread (12): MainThread;<module> (job.py:9);work (job.py:4) 37
 */
#pragma once

#include "lib/profile/profile.h"

struct py_spy_options {
    bool native;      /* some frames are not Python's */
    bool idle;        /* blocked threads were sampled too */
    bool shows_lines; /* labels will name the file, so names need not */
};

/* Adds whole stacks to `profile`, and returns how many samples they had. */
uint64_t py_spy_read(struct slice text, struct py_spy_options options, struct profile *profile);
