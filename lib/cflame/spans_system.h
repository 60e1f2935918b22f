/* What spans need to know about the operating system. */
#pragma once

#include <stdint.h>

uint32_t spans_thread_id(void);
const char *spans_program_name(void);

/* Says whether the kernel keeps time with this clock source. It does so with a cycle counter only
 * after it has seen that the CPUs' counters agree. */
bool spans_kernel_uses_clock(const char *name);
