/* Describing the code of a process whose main thread has exited. */
#include "lib/record/perf_maps_linux.h"

#include <sys/mman.h>

#include "lib/record/proc_linux.h"

enum {
    TRAILER_FIELDS = PERF_FIELD_TID | PERF_FIELD_TIME | PERF_FIELD_ID | PERF_FIELD_STREAM_ID |
                     PERF_FIELD_CPU | PERF_FIELD_IDENTIFIER,
    LONGEST_PATH = 8192,
};

/* Takes a number, and the separator after it, off `*next`. */
static uint64_t take_number(char **next, int base)
{
    uint64_t number = strtoull(*next, next, base);
    *next += **next != '\0';
    return number;
}

/* A line is "START-END PERMISSIONS OFFSET MAJOR:MINOR INODE PATH". */
static void add_map(struct buffer *stream, char *line, pid_t pid, size_t trailer_size)
{
    struct perf_mmap2 body = {
        {{pid, pid}}, .protection = PROT_READ | PROT_EXEC, .flags = MAP_PRIVATE};
    body.map.start = take_number(&line, 16);
    body.map.size = take_number(&line, 16) - body.map.start;
    if (!strchr(strsep(&line, " "), 'x') || !line)
        return;
    body.map.offset = take_number(&line, 16);
    body.file.major = (uint32_t)take_number(&line, 16);
    body.file.minor = (uint32_t)take_number(&line, 16);
    body.file.inode = take_number(&line, 10);
    struct slice path = slice_take(slice_trim(slice_of(line)), LONGEST_PATH);
    if (!path.size)
        path = SLICE("//anon");

    /* The trailer is all zeroes, as in the records that perf itself makes up. */
    size_t zeroes = roundup(path.size + 1, sizeof(uint64_t)) - path.size + trailer_size;
    struct perf_header header = {PERF_KIND_MMAP2, PERF_MISC_USER,
                                 (uint16_t)(sizeof header + sizeof body + path.size + zeroes)};
    buffer_add(stream, (struct slice){(const char *)&header, sizeof header});
    buffer_add(stream, (struct slice){(const char *)&body, sizeof body});
    buffer_add(stream, path);
    memset(buffer_room(stream, zeroes), 0, zeroes);
    stream->size += zeroes;
}

void perf_add_missing_maps(struct buffer *stream, const struct perf_attribute *first, pid_t pid)
{
    pid_t thread = proc_running_thread(pid);
    if (thread == pid || !thread)
        return;
    size_t trailer_size =
        first->flags & PERF_FLAG_SAMPLE_ID_ALL
            ? __builtin_popcountll(first->fields & TRAILER_FIELDS) * sizeof(uint64_t)
            : 0;
    struct buffer maps = {0};
    proc_read(&maps, "/proc/%d/maps", thread);
    char *rest = buffer_string(&maps);
    for (char *line; (line = strsep(&rest, "\n"));)
        add_map(stream, line, pid, trailer_size);
    buffer_deinit(&maps);
}
