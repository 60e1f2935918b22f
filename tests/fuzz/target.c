/* Choosing and running a target. */
#include "tests/fuzz/target.h"

#include <sys/mman.h>
#include <unistd.h>

#include "lib/base/cursor.h"

static int file;
static char file_path[sizeof "/proc/self/fd/2147483647"];

fuzz_target *fuzz_start(const char *name)
{
    static const struct {
        const char *name;
        fuzz_target *run;
    } targets[] = {
        {"text", fuzz_text},     {"names", fuzz_names}, {"perf", fuzz_perf},
        {"svg", fuzz_svg},       {"pprof", fuzz_pprof}, {"measureme", fuzz_measureme},
        {"lists", fuzz_lists},   {"go", fuzz_go},       {"elf", fuzz_elf},
        {"unwind", fuzz_unwind},
    };
    /* Made-up build ids must not be sent to a server, nor looked for in this user's caches. */
    unsetenv("DEBUGINFOD_URLS");
    setenv("DEBUGINFOD_CACHE_PATH", "/dev/null", true);
    setenv("PERF_BUILDID_DIR", "/dev/null", true);

    MUST((file = memfd_create("input", MFD_CLOEXEC)) >= 0);
    snprintf(file_path, sizeof file_path, "/proc/self/fd/%d", file);
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (strcmp(targets[i].name, name) == 0)
            return targets[i].run;
    fprintf(stderr, "there is no fuzz target '%s'\n", name);
    exit(2);
}

struct buffer fuzz_run(fuzz_target *target, struct slice input)
{
    struct cursor cursor = cursor_over(input);
    struct trial trial = {.choices = cursor_u32(&cursor)};
    trial.bytes = cursor.rest;
    target(&trial);
    return trial.outcome;
}

void fuzz_fail(const char *property, const char *source, int line)
{
    fprintf(stderr, "%s:%d: failed: %s\n", source, line, property);
    abort();
}

bool accepted(struct trial *trial, struct error *error)
{
    if (!error)
        return true;
    struct slice message = slice_of(error->message);
    if (slice_strip_prefix(&message, slice_of(file_path)))
        slice_strip_prefix(&message, SLICE(": "));
    MUST(message.size > 0);
    buffer_format(&trial->outcome, "refused: %.*s\n", SLICE_ARGS(message));
    error_free(error);
    return false;
}

const char *fuzz_file(struct slice bytes)
{
    MUST(pwrite(file, bytes.data, bytes.size, 0) == (ssize_t)bytes.size);
    MUST(ftruncate(file, (off_t)bytes.size) == 0);
    return file_path;
}
