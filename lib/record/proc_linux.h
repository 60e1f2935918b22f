/* Reading the small files under /proc. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/record/system.h"

/* Fields of /proc/PID/stat, numbered as in proc(5). */
enum stat_field {
    STAT_PARENT = 4,
    STAT_FLAGS = 9,
    STAT_KERNEL_TIME = 15,
    STAT_CHILDREN_USER_TIME = 16,
    STAT_CHILDREN_KERNEL_TIME = 17,
    STAT_FIELD_COUNT,
};

/* Replaces `*contents` with the file at the formatted path. Returns false if it cannot be read. */
PRINTF_LIKE(2) bool proc_read(struct buffer *contents, const char *format, ...);

/* The value of the sysctl kernel.NAME, or `fallback` if there is no such setting. */
long proc_kernel_setting(const char *name, long fallback);

/* The number after "FIELD:" in /proc/PID/status, or 0. */
uint64_t proc_status_number(pid_t pid, const char *field, int base);

/* Returns false if there is no such process or thread. */
bool proc_read_stat(pid_t task, uint64_t stat[STAT_FIELD_COUNT]);

/* Appends the processes in /proc, or the threads in /proc/PID/task. */
void proc_list(const char *folder, pid_list *tasks);

/* A thread of the process that has not begun to exit, the main one if possible; or 0. */
pid_t proc_running_thread(pid_t pid);
