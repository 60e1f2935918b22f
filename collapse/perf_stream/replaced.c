/* Comparing a mapped file's identity and times with the recording's. */
#include "collapse/perf_stream/replaced.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "collapse/perf_stream/dating.h"
#include "lib/base/clock.h"
#include "lib/symbols/elf_file.h"

/* From making its file to its first record. */
#define LONGEST_PERF_START SECOND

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
static uint64_t time_of_mapping(const struct description *description, const struct statx *status,
                                enum sameness sameness, uint64_t time)
{
    time = MAX(time, description->first_time);
    uint64_t latest = description->most_offset ? description->most_offset + time : UINT64_MAX;
    if ((description->clock_offset && description->first_time) || !description->file_made)
        return latest;
    uint64_t mapped = description->file_made + (time - description->first_time);
    if (dating_birth(status) > description->file_made)
        mapped += LONGEST_PERF_START;
    /* Nothing is mapped before it exists. So the recording went into an older file, as it does with
     * the shell's `>`, and when that was made says nothing. */
    return sameness == INODE_IS_SAME && dating_birth(status) > mapped ? latest
                                                                      : MIN(mapped, latest);
}

/* `cp -p` puts the time of writing back, and leaves only that of the inode's change. But perf's
 * cache changes that too, when it links to the file. */
static bool was_written_after(const struct description *description, const struct statx *status,
                              uint64_t mapped)
{
    uint64_t changed = dating_nanoseconds(status->stx_ctime);
    return dating_nanoseconds(status->stx_mtime) > mapped ||
           (changed > mapped && changed <= description->file_written && status->stx_nlink == 1);
}

/* A file that has another id, or that was made after the recording, is not what perf looked at. */
static bool perf_saw_it(const struct description *description, const char *path,
                        const struct statx *status, const struct build_id *id)
{
    uint64_t made = MAX(dating_birth(status), dating_nanoseconds(status->stx_mtime));
    if (description->file_written && made > description->file_written)
        return false;
    struct elf_file *file = elf_file_open(path);
    bool has_id = file && build_id_matches(id, &file->build_id);
    elf_file_close(file);
    return has_id;
}

static bool has_changed(const struct description *description, const struct mapped_file *file,
                        const char *path, uint64_t time, const struct build_id *id)
{
    uint64_t began = description->first_time ? description->least_offset + description->first_time
                                             : description->file_made;
    struct statx status;
    if (!began || statx(AT_FDCWD, path, 0, STATX_BASIC_STATS | STATX_BTIME, &status) != 0 ||
        !S_ISREG(status.stx_mode) || dating_nanoseconds(status.stx_ctime) < began)
        return false;
    enum sameness sameness = compare_inodes(file, path, status.stx_ino);
    bool is_other = sameness == INODE_DIFFERS ||
                    was_written_after(description, &status,
                                      time_of_mapping(description, &status, sameness, time));
    return is_other && (id->size == 0 || perf_saw_it(description, path, &status, id));
}

bool replaced_since_mapping(const struct description *description, const struct mapped_file *file,
                            uint64_t time, const struct build_id *id)
{
    if (!dating_is_local(description))
        return false;
    char *path = memory_format("%.*s", SLICE_ARGS(file->path));
    bool is_replaced = has_changed(description, file, path, time, id);
    free(path);
    return is_replaced;
}
