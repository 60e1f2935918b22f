/* Comparing a mapped file's identity and times with the recording's. */
#include "collapse/perf_stream/replaced.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "lib/base/clock.h"

/* From making its file to its first record. */
#define LONGEST_PERF_START SECOND

static uint64_t nanoseconds_of(struct statx_timestamp time)
{
    return (uint64_t)time.tv_sec * SECOND + time.tv_nsec;
}

static uint64_t birth_of(const struct statx *status)
{
    return status->stx_mask & STATX_BTIME ? nanoseconds_of(status->stx_btime) : 0;
}

void replaced_note_recording(struct description *description, int fd)
{
    struct statx status;
    if (statx(fd, "", AT_EMPTY_PATH, STATX_MTIME | STATX_BTIME, &status) == 0) {
        description->file_made = birth_of(&status);
        description->file_written = nanoseconds_of(status.stx_mtime);
    }
}

enum sameness {
    INODE_DIFFERS,
    INODE_MAY_BE_SAME,
    INODE_IS_SAME,
};

/* The number of a deleted inode is soon used again, but with a new generation. */
static enum sameness compare_inodes(const struct mapped_file *file, const char *path,
                                    uint64_t inode)
{
    if (!file->inode)
        return INODE_MAY_BE_SAME;
    if ((uint32_t)file->inode != (uint32_t)inode)
        return INODE_DIFFERS;
    long generation = 0;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return INODE_MAY_BE_SAME;
    bool is_known = ioctl(fd, FS_IOC_GETVERSION, &generation) == 0 && file->generation;
    close(fd);
    if (!is_known)
        return INODE_MAY_BE_SAME;
    return (uint32_t)generation == (uint32_t)file->generation ? INODE_IS_SAME : INODE_DIFFERS;
}

/* Without a clock the time of the mapping is known only roughly. A file that the recording saw
 * being made gets the benefit of the doubt, since programs are often built and then run at once. */
static bool was_written_after(const struct description *description, const struct statx *status,
                              enum sameness sameness, uint64_t time)
{
    if (description->clock_offset && time)
        return nanoseconds_of(status->stx_mtime) > time + description->clock_offset;
    uint64_t mapped = description->file_made + (time - MIN(time, description->first_time));
    if (birth_of(status) > description->file_made)
        mapped += LONGEST_PERF_START;
    /* Nothing is mapped before it exists. So the recording went into an older file, as it does with
     * the shell's `>`, and when that was made says nothing. */
    if (sameness == INODE_IS_SAME && birth_of(status) > mapped)
        return false;
    return nanoseconds_of(status->stx_mtime) > mapped;
}

static bool has_changed(const struct description *description, const struct mapped_file *file,
                        const char *path, uint64_t time, uint64_t until)
{
    struct statx status;
    if (statx(AT_FDCWD, path, 0, STATX_BASIC_STATS | STATX_BTIME, &status) != 0 ||
        !S_ISREG(status.stx_mode) || nanoseconds_of(status.stx_ctime) < description->file_made ||
        nanoseconds_of(status.stx_ctime) > until)
        return false;
    enum sameness sameness = compare_inodes(file, path, status.stx_ino);
    return sameness == INODE_DIFFERS || was_written_after(description, &status, sameness, time);
}

bool replaced_since_mapping(const struct description *description, const struct mapped_file *file,
                            uint64_t time, uint64_t until)
{
    struct utsname machine;
    if (!description->file_made || !description->host || uname(&machine) != 0 ||
        strcmp(description->host, machine.nodename) != 0)
        return false;
    char *path = memory_format("%.*s", SLICE_ARGS(file->path));
    bool is_replaced = has_changed(description, file, path, time, until);
    free(path);
    return is_replaced;
}
