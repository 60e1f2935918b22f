/* Surviving a mapped file that is cut short. Reading past its new end raises SIGBUS; between these
 * two calls the thread reads zeroes there instead, and is told afterwards. Guards nest. Any other
 * SIGBUS goes to whatever handled it before. */
#pragma once

#include <signal.h>

struct bus_guard {
    struct bus_guard *outer;
    volatile sig_atomic_t faulted;
};

void bus_guard_enter(struct bus_guard *guard);

/* False if some of what was read was not the file's. */
bool bus_guard_leave(struct bus_guard *guard);
