/* A folder of a test's own, for the files that it gives to lib/symbols. */
#pragma once

#include <criterion/criterion.h>
#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/slice.h"

static char scratch_folder[] = "/tmp/cflame-symbols-XXXXXX";

static inline void scratch_enter(void)
{
    cr_assert(mkdtemp(scratch_folder) && chdir(scratch_folder) == 0);
    setenv("PERF_BUILDID_DIR", scratch_folder, true);
}

static inline int scratch_remove(const char *path, [[maybe_unused]] const struct stat *status,
                                 [[maybe_unused]] int kind, [[maybe_unused]] struct FTW *place)
{
    return remove(path);
}

static inline void scratch_leave(void)
{
    nftw(scratch_folder, scratch_remove, 8, FTW_DEPTH | FTW_PHYS);
}

/* `mode` is as for fopen(). */
static inline void scratch_write(const char *path, const char *mode, struct slice bytes)
{
    FILE *file = fopen(path, mode);
    cr_assert(file && fwrite(bytes.data, 1, bytes.size, file) == bytes.size && fclose(file) == 0);
}
