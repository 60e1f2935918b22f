/* Surviving a mapped file that is cut short. */
#include "lib/symbols/bus_guard.h"

#include <pthread.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

static thread_local struct bus_guard *volatile innermost;
static struct sigaction earlier_action;
static uintptr_t page_size;

static bool replace_with_zeroes(void *address)
{
    void *page = (void *)((uintptr_t)address & -page_size);
    return mmap(page, page_size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == page;
}

static void on_bus_error(int signal, siginfo_t *info, [[maybe_unused]] void *context)
{
    if (innermost && info->si_code == BUS_ADRERR && replace_with_zeroes(info->si_addr)) {
        innermost->faulted = true;
        return;
    }
    sigaction(signal, &earlier_action, nullptr);
    if (info->si_code <= 0) /* sent by a process, so it will not come again as a fault would */
        raise(signal);
}

static void install_handler(void)
{
    page_size = (uintptr_t)sysconf(_SC_PAGESIZE);
    struct sigaction action = {.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO};
    sigaction(SIGBUS, &action, &earlier_action);
}

void bus_guard_enter(struct bus_guard *guard)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_handler);
    *guard = (struct bus_guard){.outer = innermost};
    innermost = guard;
}

bool bus_guard_leave(struct bus_guard *guard)
{
    innermost = guard->outer;
    return !guard->faulted;
}
