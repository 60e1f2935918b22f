/* Finding the file that a recording means, and the debug files that go with it. */
#include "lib/symbols/search.h"

#include <errno.h>
#include <inttypes.h>
#include <libdeflate.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "lib/base/cursor.h"
#include "lib/symbols/files.h"
#include "lib/symbols/kernel.h"

#define DEBUG_FOLDER "/usr/lib/debug"

/* Tries one path after another, until a file passes the test. */
struct search {
    const struct origin *origin;
    bool (*accepts)(const struct search *search, const struct elf_file *file);
    struct build_id build_id;
    const struct module_request *request; /* for a binary */
    const char *section;                  /* for a debug file */
    uint32_t checksum;                    /* likewise */

    struct elf_file *found;
    bool saw_another;
    int failure; /* the most telling errno */
};

static void offer(struct search *search, struct elf_file *file)
{
    if (file && search->accepts(search, file)) {
        search->found = file;
    } else if (file) {
        search->saw_another = true;
        elf_file_close(file);
    }
}

static PRINTF_LIKE(2) void try_path(struct search *search, const char *format, ...)
{
    if (search->found)
        return;
    va_list arguments;
    va_start(arguments, format);
    char *path = memory_vformat(format, arguments);
    va_end(arguments);

    struct elf_file *file = elf_file_open(path);
    if (!file && errno != ENOENT && strncmp(path, "/proc/", 6) != 0)
        search->failure = errno;
    offer(search, file);
    free(path);
}

/* Tries `path` under each folder that may be the root of the recorded process. */
static PRINTF_LIKE(2) void try_under_roots(struct search *search, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *path = memory_vformat(format, arguments);
    va_end(arguments);

    const struct origin *origin = search->origin;
    if (origin->options->symfs)
        try_path(search, "%s/%s", origin->options->symfs, path);
    if (origin->options->live && origin->pid)
        try_path(search, "/proc/%d/root/%s", origin->pid, path);
    /* Only an id or a checksum can show that this machine's file is the other machine's too. */
    if (!origin->options->symfs || search->build_id.size || search->section)
        try_path(search, "%s", path);
    free(path);
}

static void try_perf_cache(struct search *search, const char *name)
{
    struct build_id id =
        build_id_of(slice_take(build_id_slice(&search->build_id), BUILD_ID_PERF_LIMIT));
    if (!id.size)
        return;
    struct build_id_text text = build_id_text(&id);
    char *folder = perf_cache_folder();
    try_path(search, "%s/.build-id/%.2s/%s/%s", folder, text.hex, text.hex + 2, name);
    free(folder);
}

static void try_debug_folder(struct search *search)
{
    struct build_id_text text = build_id_text(&search->build_id);
    if (search->build_id.size)
        try_under_roots(search, DEBUG_FOLDER "/.build-id/%.2s/%s.debug", text.hex, text.hex + 2);
}

/* What was downloaded once is found at once, with no race against the end of a short recording. */
static void try_debuginfod_cache(struct search *search)
{
    char *folder = debuginfod_cache_folder();
    if (search->build_id.size)
        try_path(search, "%s/%s/debuginfo", folder, build_id_text(&search->build_id).hex);
    free(folder);
}

/* A debug file has its binary's build id, but not its code. */
static bool has_code(const struct elf_file *file)
{
    return !file->sections.count || elf_file_section(file, ".text") ||
           !elf_file_section(file, ".debug_info");
}

static bool is_recorded_binary(const struct search *search, const struct elf_file *file)
{
    const struct module_request *request = search->request;
    if (request->build_id.size)
        return build_id_matches(&request->build_id, &file->build_id) && has_code(file);
    if (search->origin->options->symfs)
        return true;
    /* An overlay file system may report the inode with the number of its layer in the high bits. */
    if (request->inode ? (uint32_t)request->inode != (uint32_t)file->status.st_ino
                       : slice_ends_with(request->path, SLICE(" (deleted)")))
        return false;
    return !request->not_after || (uint64_t)file->status.st_mtime <= request->not_after;
}

/* The image ends with its section headers. */
static struct elf_file *copy_own_vdso(void)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    if (!header || header->e_ident[EI_CLASS] != ELFCLASS64)
        return nullptr;
    size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    return elf_file_copy((struct slice){(const char *)header, size});
}

static void try_vdso(struct search *search)
{
    struct elf_file *own = copy_own_vdso();
    bool is_32_bit = search->request->end && search->request->end <= UINT32_MAX;
    bool is_our_kernel =
        search->origin->options->live || is_running_release(search->request->kernel_release);
    if (own && (search->build_id.size ? build_id_matches(&search->build_id, &own->build_id)
                                      : is_our_kernel && !is_32_bit))
        search->found = own;
    else
        elf_file_close(own);
    try_perf_cache(search, "vdso");
}

/* Updates `status` if at least that can be had. */
static bool is_refused(const char *path, struct stat *status)
{
    if (stat(path, status) == 0 && !S_ISREG(status->st_mode))
        return false;
    return access(path, R_OK) != 0 && (errno == EACCES || errno == EPERM);
}

/* The last resort, as each call may run sudo. The process's own root leads to the file whether or
 * not that is a container, but only while the process lives. */
static void try_privileged(struct search *search)
{
    const struct origin *origin = search->origin;
    char *paths[] = {memory_copy_string(origin->path),
                     memory_format("/proc/%d/root%s", origin->pid, origin->path)};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        struct stat status = {.st_ino = search->request->inode};
        if (!search->found && is_refused(paths[i], &status)) {
            struct buffer bytes = {0};
            struct error *error =
                origin->options->read_privileged(origin->options->context, paths[i], &bytes);
            struct elf_file *file = error ? nullptr : elf_file_copy(buffer_slice(&bytes));
            if (file)
                file->status = status;
            offer(search, file);
            error_free(error);
            buffer_deinit(&bytes);
        }
        free(paths[i]);
    }
}

static const char *describe_failure(const struct search *search)
{
    if (search->saw_another)
        return "was rebuilt or replaced after it was recorded";
    if (search->failure == ENOEXEC)
        return "is damaged, or is not a little-endian ELF file";
    if (search->failure == EACCES || search->failure == EPERM)
        return "may not be read by this user";
    if (search->failure && search->failure != ENOTDIR)
        return "could not be read";
    return search->origin->options->live ? "was deleted before it could be read"
                                         : "was not found; if it is elsewhere, use --symfs";
}

struct elf_file *search_binary(const struct origin *origin, const struct module_request *request,
                               const char **problem)
{
    struct search search = {origin, is_recorded_binary, request->build_id, request};
    if (strcmp(origin->path, "[vdso]") == 0) {
        try_vdso(&search);
        *problem = search.found ? nullptr : "is not known to be the running kernel's";
        return search.found;
    }
    if (origin->path[0] == '/')
        try_under_roots(&search, "%s", origin->path);
    if (origin->options->symfs && search.build_id.size) /* a flat folder of copies */
        try_path(&search, "%s/%s", origin->options->symfs,
                 slice_base_name(slice_of(origin->path)).data);
    bool is_replaced = search.saw_another;
    if (origin->options->live && (request->build_id.size || request->inode)) {
        /* A deleted file is still mapped. The first way to it is only open to root. */
        try_path(&search, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, request->pid, request->start,
                 request->end);
        try_path(&search, "/proc/%d/exe", request->pid);
    }
    try_perf_cache(&search, "elf");
    if (origin->options->live && origin->options->read_privileged && origin->path[0] == '/')
        try_privileged(&search);
    search.saw_another = is_replaced;
    *problem = search.found ? nullptr : describe_failure(&search);
    return search.found;
}

static bool is_debug_file(const struct search *search, const struct elf_file *file)
{
    if (!elf_file_section(file, search->section))
        return false;
    if (search->build_id.size)
        return build_id_matches(&search->build_id, &file->build_id);
    return libdeflate_crc32(0, file->bytes.data, file->bytes.size) == search->checksum;
}

/* The length of `path` up to its last slash. */
static int folder_length(const char *path)
{
    return (int)(slice_base_name(slice_of(path)).data - path);
}

/* The link is a file name, padding to four bytes, and a checksum. The places are gdb's. */
static void try_debug_link(struct search *search, struct slice link)
{
    struct cursor cursor = cursor_over(link);
    struct slice name = cursor_string(&cursor);
    cursor_bytes(&cursor, -(name.size + 1) & 3);
    search->checksum = cursor_u32(&cursor);
    if (cursor.overrun)
        return;
    const char *path = search->origin->path;
    int length = folder_length(path);
    try_under_roots(search, "%.*s%.*s", length, path, SLICE_ARGS(name));
    try_under_roots(search, "%.*s.debug/%.*s", length, path, SLICE_ARGS(name));
    try_under_roots(search, DEBUG_FOLDER "%.*s%.*s", length, path, SLICE_ARGS(name));
}

struct elf_file *search_debug_file(const struct origin *origin, const struct elf_file *binary,
                                   const char *section)
{
    struct search search = {origin, is_debug_file, binary->build_id, .section = section};
    try_debug_folder(&search);
    try_debug_link(&search, elf_file_bytes(binary, ".gnu_debuglink"));
    if (search.build_id.size) {
        try_under_roots(&search, "%s.debug", origin->path);
        try_under_roots(&search, DEBUG_FOLDER "%s", origin->path);
    }
    try_perf_cache(&search, "debug");
    try_perf_cache(&search, "elf"); /* as it was before it was stripped, perhaps */
    try_debuginfod_cache(&search);
    return search.found;
}

/* The link is a path and then the build id. */
struct build_id shared_debug_file_id(const struct elf_file *debug)
{
    struct cursor link = cursor_over(elf_file_bytes(debug, ".gnu_debugaltlink"));
    cursor_string(&link);
    return build_id_of(link.rest);
}

static bool has_build_id(const struct search *search, const struct elf_file *file)
{
    return build_id_matches(&search->build_id, &file->build_id);
}

struct elf_file *search_shared_debug_file(const struct origin *origin, const struct elf_file *debug)
{
    struct search search = {origin, has_build_id, shared_debug_file_id(debug)};
    struct cursor link = cursor_over(elf_file_bytes(debug, ".gnu_debugaltlink"));
    struct slice path = cursor_string(&link);
    if (slice_starts_with(path, SLICE("/"))) {
        try_under_roots(&search, "%.*s", SLICE_ARGS(path));
    } else if (debug->path) {
        char *real = realpath(debug->path, nullptr); /* it is relative to the file, not to a link */
        const char *beside = real ? real : debug->path;
        try_path(&search, "%.*s%.*s", folder_length(beside), beside, SLICE_ARGS(path));
        free(real);
    }
    try_debug_folder(&search);
    try_debuginfod_cache(&search);
    return search.found;
}

struct elf_file *open_by_build_id(const char *path, const struct build_id *id)
{
    struct search search = {.accepts = has_build_id, .build_id = *id};
    if (path)
        try_path(&search, "%s", path);
    return search.found;
}
