/* Mappings from /proc, with build ids from the loaded images, which outlast their files. */
#include "lib/cflame/sampler/maps.h"

#include <elf.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "lib/cflame/sampler/kernel.h"
#include "lib/cflame/sampler/peek.h"
#include "lib/cflame/sampler/records.h"

enum {
    MOST_MAPPINGS = 16384, /* any more are written again at each look */
    REST_PER_WORK = 200,
};

struct mapping {
    uint64_t start, end, offset, inode;
};

struct table {
    size_t count;
    struct mapping items[MOST_MAPPINGS]; /* in order of address */
};

static struct {
    struct table tables[2];
    unsigned current;
    uint64_t due, unwritable_pages;
} maps;

/* One reading of the list. */
struct look {
    const struct table *before;
    struct table *after;
    uint64_t date;         /* for what is new */
    struct mapping header; /* the latest mapping of the start of a file */
};

/* ---- Build ids ---- */

static bool find_build_id(uintptr_t notes, const Elf64_Phdr *segment, struct perf_mmap2 *record)
{
    struct {
        Elf64_Nhdr header;
        char name[sizeof ELF_NOTE_GNU];
    } note;
    size_t alignment = segment->p_align == 8 ? 8 : 4;
    for (size_t at = 0;
         at < segment->p_filesz && peek(&note, notes + at, sizeof note) == sizeof note;) {
        at += roundup(sizeof note.header + note.header.n_namesz, alignment);
        if (note.header.n_type == NT_GNU_BUILD_ID &&
            !memcmp(note.name, ELF_NOTE_GNU, sizeof note.name)) {
            size_t size = MIN(note.header.n_descsz, PERF_BUILD_ID_ROOM);
            record->build_id.size = (uint8_t)peek(record->build_id.bytes, notes + at, size);
            return true;
        }
        at += roundup(note.header.n_descsz, alignment);
    }
    return false;
}

/* Returns false if it is not an ELF image. */
static bool add_build_id(uintptr_t image, struct perf_mmap2 *record)
{
    Elf64_Ehdr file;
    if (peek(&file, image, sizeof file) != sizeof file ||
        memcmp(file.e_ident, ELFMAG, SELFMAG) != 0)
        return false;
    uintptr_t bias = image;
    for (size_t i = 0; i < file.e_phnum; i++) {
        Elf64_Phdr segment;
        if (peek(&segment, image + file.e_phoff + i * sizeof segment, sizeof segment) !=
            sizeof segment)
            break;
        if (segment.p_type == PT_LOAD && segment.p_offset == 0)
            bias = image - segment.p_vaddr;
        if (segment.p_type == PT_NOTE && find_build_id(bias + segment.p_vaddr, &segment, record))
            break;
    }
    return true;
}

/* ---- The tables ---- */

static int compare_with_address(const void *key, const void *item)
{
    uint64_t address = *(const uint64_t *)key;
    const struct mapping *mapping = item;
    return (address >= mapping->end) - (address < mapping->start);
}

static const struct mapping *find(const struct table *table, uint64_t address)
{
    return bsearch(&address, table->items, table->count, sizeof *table->items,
                   compare_with_address);
}

static bool holds(const struct table *table, const struct mapping *mapping)
{
    const struct mapping *found = find(table, mapping->start);
    return found && memcmp(found, mapping, sizeof *mapping) == 0;
}

static struct perf_mmap2 record_of(const struct mapping *mapping, unsigned protection)
{
    return (struct perf_mmap2){
        .map = {.start = mapping->start,
                .size = mapping->end - mapping->start,
                .offset = mapping->offset},
        .protection = protection,
        .flags = MAP_PRIVATE,
    };
}

/* ---- Reading the list ---- */

/* START-END PERMISSIONS OFFSET DEVICE INODE PATH */
static void take_line(struct look *look, char *line)
{
    struct mapping mapping;
    mapping.start = strtoull(strsep(&line, "-"), nullptr, 16);
    char *fields[5];
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        fields[i] = strsep(&line, " ") ?: "";
    mapping.end = strtoull(fields[0], nullptr, 16);
    mapping.offset = strtoull(fields[2], nullptr, 16);
    mapping.inode = strtoull(fields[4], nullptr, 10);
    const char *path = line ? line + strspn(line, " ") : "";

    if (mapping.offset == 0 && *path)
        look->header = mapping;
    /* perf finds an image's unwind tables through its read-only mappings. */
    bool is_code = strchr(fields[1], 'x');
    if (!is_code && !(mapping.inode && strcmp(fields[1], "r--p") == 0))
        return;
    if (look->after->count < MOST_MAPPINGS)
        look->after->items[look->after->count++] = mapping;
    if (holds(look->before, &mapping))
        return;
    struct perf_mmap2 record = record_of(&mapping, PROT_READ | (is_code ? PROT_EXEC : 0));
    bool is_image =
        *path && look->header.inode == mapping.inode && add_build_id(look->header.start, &record);
    if (is_code || is_image)
        records_add_mapping(record, *path ? path : "//anon", look->date);
}

static bool read_list(struct look *look, const char *path)
{
    static char text[4 * PATH_MAX];
    int fd = kernel_open(path, O_RDONLY);
    size_t kept = 0;
    for (long size; (size = kernel_read(fd, text + kept, sizeof text - kept)) > 0;) {
        char *line = text, *end = text + kept + size;
        for (char *newline; (newline = memchr(line, '\n', (size_t)(end - line)));
             line = newline + 1) {
            *newline = '\0';
            take_line(look, line);
        }
        kept = (size_t)(end - line);
        memmove(text, line, kept);
    }
    kernel_close(fd);
    return look->after->count > 0;
}

/* Far cheaper to read than the list, and it changes with the code but not with the heap. */
static uint64_t count_unwritable_pages(void)
{
    enum {
        ALL,
        WRITABLE = 5,
        FIELDS
    };
    char text[160] = "", *rest = text;
    int fd = kernel_open("/proc/thread-self/statm", O_RDONLY);
    kernel_read(fd, text, sizeof text - 1);
    kernel_close(fd);
    uint64_t pages[FIELDS];
    for (int i = 0; i < FIELDS; i++)
        pages[i] = strtoull(rest, &rest, 10);
    return pages[ALL] - pages[WRITABLE];
}

void maps_update(uint64_t since, bool any_unloaded)
{
    uint64_t now = kernel_time(CLOCK_MONOTONIC), work = kernel_time(CLOCK_THREAD_CPUTIME_ID);
    struct look look = {&maps.tables[maps.current], &maps.tables[!maps.current]};
    look.date = any_unloaded ? now : since;
    look.after->count = 0;
    maps.unwritable_pages = count_unwritable_pages();
    /* The first is empty once the main thread has ended, but emulators get only that one right. */
    if (!read_list(&look, "/proc/self/maps") && !read_list(&look, "/proc/thread-self/maps"))
        return;
    for (size_t i = 0; i < look.before->count && any_unloaded; i++)
        if (!holds(look.after, &look.before->items[i]))
            records_add_mapping(record_of(&look.before->items[i], PROT_NONE), "//anon", since);
    maps.current = !maps.current;
    maps.due = now + REST_PER_WORK * (kernel_time(CLOCK_THREAD_CPUTIME_ID) - work);
}

void maps_forget(void)
{
    maps.tables[maps.current].count = 0;
    maps.due = 0;
}

bool maps_cover(uint64_t address)
{
    return find(&maps.tables[maps.current], address) != nullptr;
}

bool maps_are_due(uint64_t now)
{
    return now >= maps.due && count_unwritable_pages() != maps.unwritable_pages;
}
