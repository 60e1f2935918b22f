/* pprof's profile format: its messages (see pprof.proto), the conventions by which they hold the
 * rest of our model, and the unpacking of a file one sample at a time. */
#pragma once

#include "lib/base/arena.h"
#include "lib/base/error.h"
#include "lib/format/pprof.pb-c.h"

enum {
    PPROF_MOST_BYTES = 256 << 20 /* once out of its gzip wrapping */
};

/* Labels of a sample. The names are those that Pyroscope's agents use. */
#define PPROF_THREAD_NAME "thread_name"
#define PPROF_PROCESS_ID "pid"
#define PPROF_THREAD_ID "thread_id"

/* The label by which pprof marks the "before" of a differential, whose values are negative. */
#define PPROF_BASELINE "pprof::base"

/* The only frame of a sample that has none. Without it, viewers would leave its weight out. */
#define PPROF_NO_STACK "[no stack]"

/* Starts a comment that holds a fact as NAME=VALUE. pprof shows these only on request. */
#define PPROF_FACT "#cflame "

/* Says whether `head`, which may stop anywhere, starts a profile. */
bool pprof_recognise(struct slice head);

/* Unpacked, all of a file's samples would take many times its size; so they are left packed. */
struct pprof_file {
    Pprof__Profile *profile; /* without its samples */
    struct slice bytes, unread;
    struct arena tables, sample;
};

/* `bytes` must outlive the file. Close it even if this fails. Only the wire format is checked:
 * an index or an id may still refer to nothing. */
[[nodiscard]] struct error *pprof_open(struct pprof_file *file, struct slice bytes);

/* Sets `*sample` to the next one, which is valid until the next call, or to nullptr at the end. */
[[nodiscard]] struct error *pprof_next_sample(struct pprof_file *file,
                                              const Pprof__Sample **sample);

void pprof_close(struct pprof_file *file);
