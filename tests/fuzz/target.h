/* What the fuzz targets share. docs/fuzzing.md describes them.
 *
 * An input is four bytes of choices and then the bytes to parse. A target aborts if a property does
 * not hold. Otherwise it appends what it read, or why it refused, for the tests to compare. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/base/error.h"

struct trial {
    uint32_t choices; /* those that are left; zeroes give the commands' defaults */
    struct slice bytes;
    struct buffer outcome;
};

typedef void fuzz_target(struct trial *trial);

fuzz_target fuzz_text, fuzz_names, fuzz_perf, fuzz_svg, fuzz_pprof, fuzz_measureme, fuzz_lists,
    fuzz_go, fuzz_elf, fuzz_unwind;

/* Readies the process for fuzzing, and returns the target. Exits if there is none of that name. */
fuzz_target *fuzz_start(const char *name);

/* The caller frees the outcome. */
struct buffer fuzz_run(fuzz_target *target, struct slice input);

/* Takes the lowest `bits` of the choices. */
static inline unsigned choose(struct trial *trial, unsigned bits)
{
    unsigned chosen = trial->choices & ((1U << bits) - 1);
    trial->choices >>= bits;
    return chosen;
}

[[noreturn]] void fuzz_fail(const char *property, const char *source, int line);

#define MUST(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))
#define MUST_WORK(call) must_work(call, __FILE__, __LINE__)

static inline void must_work(const struct error *error, const char *source, int line)
{
    if (error)
        fuzz_fail(error->message, source, line);
}

/* Puts the error, if there is one, in the outcome and frees it. Returns whether there was none. */
bool accepted(struct trial *trial, struct error *error);

/* Returns the path of a file that holds `bytes` until the next call. */
const char *fuzz_file(struct slice bytes);
