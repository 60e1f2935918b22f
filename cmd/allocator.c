/* Treats running out of memory inside a library as running out in our own code.
 *
 * Left to themselves, yajl and libdw crash or exit when an allocation fails, and libelf and libc's
 * locales carry on as if the data were not there, which gives wrong output. Linked into a command,
 * these definitions come before libc's for every library in the process. */
#include <dlfcn.h>
#include <errno.h>
#include <sys/mman.h>

#include "lib/base/memory.h"

/* A library that asks for this much has most likely read the size from a damaged file. It expects
 * that to fail, and one such file should not cost a whole recording. */
static constexpr size_t IMPLAUSIBLE_SIZE = 1 << 30;

/* libc's function, or that of an allocator which the user has preloaded. */
#define NEXT(name)                                                                                 \
    ({                                                                                             \
        static typeof(name) *_Atomic next;                                                         \
        next ?: (next = dlsym(RTLD_NEXT, #name));                                                  \
    })

static void refused(size_t size)
{
    if (size > 0 && size < IMPLAUSIBLE_SIZE)
        memory_exhausted();
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved

void *malloc(size_t size)
{
    void *block = NEXT(malloc)(size);
    if (!block)
        refused(size);
    return block;
}

void *calloc(size_t count, size_t size)
{
    void *block = NEXT(calloc)(count, size);
    if (!block && !ckd_mul(&size, count, size))
        refused(size);
    return block;
}

void *realloc(void *block, size_t size)
{
    block = NEXT(realloc)(block, size);
    if (!block)
        refused(size);
    return block;
}

void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    void *pages = NEXT(mmap)(address, size, protection, flags, fd, offset);
    if (pages == MAP_FAILED && errno == ENOMEM)
        refused(size);
    return pages;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
