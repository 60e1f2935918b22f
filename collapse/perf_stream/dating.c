/* From perf's clock, files and processes to nanoseconds since 1970. */
#include "collapse/perf_stream/dating.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/base/digits.h"
#include "lib/symbols/files.h"

/* perf's clock counts from boot too, but starts a little sooner than the system's and is not
 * steered, which NTP does by at most one part in two thousand. */
constexpr uint64_t HEAD_START = 10 * SECOND;
constexpr uint64_t DRIFT_DIVISOR = 1000;

constexpr int START_TIME_FIELD = 22; /* of /proc/PID/stat */

uint64_t dating_nanoseconds(struct statx_timestamp time)
{
    return (uint64_t)time.tv_sec * SECOND + time.tv_nsec;
}

uint64_t dating_birth(const struct statx *status)
{
    return status->stx_mask & STATX_BTIME ? dating_nanoseconds(status->stx_btime) : 0;
}

void dating_note_file(struct description *description, int fd)
{
    struct statx status;
    if (statx(fd, "", AT_EMPTY_PATH, STATX_MTIME | STATX_BTIME, &status) == 0) {
        description->file_made = dating_birth(&status);
        description->file_written = dating_nanoseconds(status.stx_mtime);
    }
}

static uint64_t boot_time(void)
{
    return clock_read(CLOCK_REALTIME) - clock_read(CLOCK_BOOTTIME);
}

/* The boot gives too late a time if there has been another since, and the file if it is a copy. */
static uint64_t least_offset(const struct description *description, uint64_t doubt)
{
    uint64_t least = boot_time() - doubt;
    if (description->file_made > description->first_time)
        least = MIN(least, description->file_made - description->first_time);
    return least;
}

void dating_note_first_time(struct description *description, uint64_t time)
{
    description->first_time = time;
    description->least_offset = description->most_offset = description->clock_offset;
    if (description->clock_offset || !dating_is_local(description))
        return;
    uint64_t doubt = HEAD_START + time / DRIFT_DIVISOR;
    description->least_offset = least_offset(description, doubt);
    description->most_offset = clock_read(CLOCK_REALTIME) - clock_now() + doubt;
}

bool dating_is_local(const struct description *description)
{
    struct utsname machine;
    return description->host && uname(&machine) == 0 &&
           strcmp(description->host, machine.nodename) == 0;
}

uint64_t dating_process_start(int32_t pid)
{
    char *path = memory_format("/proc/%" PRId32 "/stat", pid);
    struct buffer text = {0};
    file_read_and_close(open(path, O_RDONLY | O_CLOEXEC), &text);
    /* The second field is a name, which may hold anything. */
    struct slice rest = slice_of(strrchr(buffer_string(&text), ')') ?: ""), word = rest;
    for (int field = 2; field <= START_TIME_FIELD; field++)
        word = slice_take_word(&rest);
    uint64_t ticks;
    bool is_known = slice_to_number(word, &ticks);
    buffer_deinit(&text);
    free(path);
    return is_known ? boot_time() + ticks * (SECOND / (uint64_t)sysconf(_SC_CLK_TCK)) : 0;
}
