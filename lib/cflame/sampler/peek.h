/* Reading this process's memory where it may not be mapped. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Copies up to `size` bytes, stopping at the first page that cannot be read, and returns how many.
 * Async-signal-safe; it may change errno. */
size_t peek(void *into, uintptr_t address, size_t size);
