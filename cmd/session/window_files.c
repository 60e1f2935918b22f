/* Naming and pruning the files of windows. */
#include "cmd/session/window_files.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/base/leftovers.h"

static char *name_for(const char *pattern, uint64_t start)
{
    time_t seconds = (time_t)(start / SECOND);
    struct tm local;
    char name[PATH_MAX];
    size_t size = strftime(name, sizeof name, pattern, localtime_r(&seconds, &local));
    return memory_format("%.*s", (int)size, name);
}

struct error *window_files_check(const struct destination *destination)
{
    char *name = name_for(destination->path, clock_read(CLOCK_REALTIME));
    struct error *error = output_check(name);
    free(name);
    return error;
}

/* Devices, pipes and standard output take one window after another. */
static bool is_file(const char *path, struct stat *status)
{
    return strcmp(path, "-") != 0 && lstat(path, status) == 0 && S_ISREG(status->st_mode);
}

/* Other runs close their windows at the same moment, and a file appears only once it is whole. So
 * until then, a hidden one beside it holds the name. Returns false if the name is taken. */
static bool reserve(struct window_files *files, const char *path)
{
    const char *base = slice_base_name(slice_of(path)).data;
    char *marker = memory_format("%.*s.%s.lock", (int)(base - path), path, base);
    int fd = leftover_create(marker, 0666);
    if (fd < 0) {
        bool is_held = errno == EEXIST; /* any other trouble is the writer's to report */
        free(marker);
        if (is_held)
            return false;
    } else {
        close(fd);
        files->marker = marker;
    }
    struct stat status;
    return lstat(path, &status) != 0;
}

static void unreserve(struct window_files *files)
{
    if (files->marker)
        leftover_remove(files->marker);
    free(files->marker);
    files->marker = nullptr;
}

/* Names repeat after a restart, when the clocks go back, and within a second. */
static char *unused_path(struct window_files *files, uint64_t start)
{
    char *name = name_for(files->destination->path, start);
    bool repeats = files->last_name && strcmp(name, files->last_name) == 0;
    free(files->last_name);
    files->last_name = name;

    struct stat status;
    if (strcmp(name, "-") == 0 || (lstat(name, &status) == 0 && !S_ISREG(status.st_mode)))
        return memory_copy_string(name);

    struct slice stem = slice_of(name);
    slice_strip_suffix(&stem, slice_of(files->destination->writer->suffix));
    for (files->last_number = repeats ? files->last_number + 1 : 0;; files->last_number++) {
        char *path = files->last_number ? memory_format("%.*s_%lu%s", SLICE_ARGS(stem),
                                                        files->last_number, slice_end(stem))
                                        : memory_copy_string(name);
        if (reserve(files, path))
            return path;
        unreserve(files);
        free(path);
    }
}

/* A file that somebody has since replaced or edited is no longer ours. */
static void delete_oldest(struct window_files *files)
{
    struct window_file oldest = files->kept.items[0];
    struct stat now;
    if (is_file(oldest.path, &now) && now.st_ino == oldest.status.st_ino &&
        now.st_size == oldest.status.st_size && now.st_mtime == oldest.status.st_mtime)
        unlink(oldest.path);
    free(oldest.path);
    memmove(files->kept.items, files->kept.items + 1, --files->kept.count * sizeof oldest);
}

struct error *window_files_write(struct window_files *files, const struct pipeline *pipeline,
                                 const struct profile *window)
{
    struct window_file file = {unused_path(files, window->facts.start)};
    struct destination destination = {file.path, files->destination->writer};
    struct error *error = pipeline_write_to(pipeline, &destination, window);
    unreserve(files);
    if (error && !error->system_code && window->tree.total.weight == 0) {
        error_free(error); /* the format has no way to show an idle window, so nothing is lost */
        error = nullptr;
    }
    if (error || !files->keep || !is_file(file.path, &file.status)) {
        free(file.path);
        return error;
    }
    ARRAY_PUSH(&files->kept, file);
    if (files->kept.count > files->keep)
        delete_oldest(files);
    return nullptr;
}

void window_files_deinit(struct window_files *files)
{
    for (size_t i = 0; i < files->kept.count; i++)
        free(files->kept.items[i].path);
    ARRAY_FREE(&files->kept);
    free(files->last_name);
}
