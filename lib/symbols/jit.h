/* Names for the code that one process generated, from its perf map (/tmp/perf-PID.map) and its
 * jitdump file. Both grow while the process runs, a JVM writes its map only as it exits, and an
 * address may hold different functions at different times. Every call is thread-safe. */
#pragma once

#include <sys/types.h>

#include "lib/symbols/options.h"

struct jit_code;

/* Make it while the process is alive if you can, since that is when its container can be found.
 * The map need not exist yet. A map last written before `not_before` (wall-clock seconds, or 0) is
 * that of an earlier process with the same id, and is not used. */
NEVER_NULL struct jit_code *jit_code_new(const struct symbol_options *options, pid_t pid,
                                         uint64_t not_before);
void jit_code_free(struct jit_code *code);

/* Says that the process is a fork, made at `time`, and so has the code that `parent` had by then.
 * Call it first of all. `parent` must outlive `code`. */
void jit_code_inherit(struct jit_code *code, struct jit_code *parent, uint64_t time);

/* Whether a mapped file is a jitdump (".../jit-PID.dump"), which is how a runtime announces one. */
bool jit_is_dump(struct slice path);
void jit_code_add_dump(struct jit_code *code, struct slice path);

/* Reads what has been written since the last call, and returns whether there was anything. Call it
 * before naming each batch of samples, and after the process has ended. */
bool jit_code_refresh(struct jit_code *code);

/* Whether a map or a dump has been read; if not, the runtime probably lacks its flags. */
bool jit_code_has_names(struct jit_code *code);

/* Lives as long as the jit_code, so the pointer can serve as a key. */
struct jit_function {
    struct slice name; /* as the runtime wrote it */
    uint64_t start, size;
};

/* The function that was at `address` when a sample was taken there at `time` (nanoseconds on the
 * recording's clock, or 0 if unknown). nullptr if none is known yet, or if there were several and
 * nothing tells which. Earlier samples help to place later ones, so ask in order of time. */
const struct jit_function *jit_code_find(struct jit_code *code, uint64_t address, uint64_t time);
