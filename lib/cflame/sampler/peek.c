/* Copies that cannot fault. */
#include "lib/cflame/sampler/peek.h"

#include <sys/param.h>
#include <sys/uio.h>

#include "lib/cflame/sampler/kernel.h"

enum {
    SMALLEST_PAGE = 4096
};

/* The kernel reads the new mask before it looks at what to do with it. */
static bool is_readable(uintptr_t page)
{
    return page && syscall(SYS_rt_sigprocmask, -1, page, nullptr, sizeof(uint64_t)) &&
           errno == EINVAL;
}

/* Not with memcpy(), which a sanitizer would stop at the gaps that it leaves in a stack. */
__attribute__((no_sanitize("address", "thread"))) static size_t
probe_and_copy(char *into, uintptr_t address, size_t size)
{
    size_t done = 0;
    while (done < size) {
        size_t within_page = (address + done) % SMALLEST_PAGE;
        if (!is_readable(address + done - within_page))
            break;
        for (size_t end = MIN(size, done + SMALLEST_PAGE - within_page); done < end; done++)
            into[done] = *(const volatile char *)(address + done);
    }
    return done;
}

size_t peek(void *into, uintptr_t address, size_t size)
{
    struct iovec local = {into, size}, remote = {(void *)address, size};
    long copied = syscall(SYS_process_vm_readv, getpid(), &local, 1, &remote, 1, 0);
    /* Emulators lack that call, and older container policies forbid it. */
    return copied >= 0 ? (size_t)copied : probe_and_copy(into, address, size);
}
