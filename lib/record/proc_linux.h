/* Reading the small files under /proc. */
#pragma once

#include "lib/base/buffer.h"

/* Replaces `*contents` with the file at the formatted path. Returns false if it cannot be read. */
PRINTF_LIKE(2) bool proc_read(struct buffer *contents, const char *format, ...);

/* The value of the sysctl kernel.NAME, or `fallback` if there is no such setting. */
long proc_kernel_setting(const char *name, long fallback);

/* The number after "FIELD:" in /proc/PID/status, or 0. */
uint64_t proc_status_number(pid_t pid, const char *field, int base);
