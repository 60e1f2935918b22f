/* Fetching files by build id. */
#include "lib/symbols/debuginfod.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <errno.h>
#include <pthread.h>
#include <unistd.h>

#include "lib/symbols/files.h"
#include "lib/symbols/search.h"

static struct {
    typeof(debuginfod_begin) *begin;
    typeof(debuginfod_end) *end;
    typeof(debuginfod_find_debuginfo) *find_debuginfo, *find_executable;
    typeof(debuginfod_set_progressfn) *set_progressfn;
    bool is_loaded;
} library;

/* A timeout takes 90 seconds, which is too long to pay again for each module. */
static atomic_bool has_timed_out;

static thread_local atomic_bool *cancelled_here;

#define BIND(handle, name) (*(void **)&library.name = dlsym(handle, "debuginfod_" #name))

static void load_library(void)
{
    void *handle = dlopen("libdebuginfod.so.1", RTLD_NOW);
    library.is_loaded = handle && BIND(handle, begin) && BIND(handle, end) &&
                        BIND(handle, find_debuginfo) && BIND(handle, find_executable) &&
                        BIND(handle, set_progressfn);
}

bool debuginfod_is_wanted(void)
{
    const char *servers = getenv(DEBUGINFOD_URLS_ENV_VAR);
    return servers && slice_trim(slice_of(servers)).size;
}

/* `perf inject` makes thousands of "jitted-" files, one for each function that was compiled. */
bool debuginfod_may_have(const char *path)
{
    return debuginfod_is_wanted() && !strstr(path, "/jitted-");
}

static int should_stop([[maybe_unused]] debuginfod_client *client, [[maybe_unused]] long done,
                       [[maybe_unused]] long total)
{
    return *cancelled_here;
}

/* Older clients take a cancelled request for a file that no server has. They note that with an
 * empty file, which would keep every tool from asking again for ten minutes. */
static void forget_miss(enum debuginfod_kind kind, const struct build_id *id)
{
    char *folder = debuginfod_cache_folder();
    char *path = memory_format("%s/%s/%s", folder, build_id_text(id).hex,
                               kind == DEBUGINFOD_BINARY ? "executable" : "debuginfo");
    struct stat status;
    if (lstat(path, &status) == 0 && status.st_size == 0)
        unlink(path);
    free(path);
    free(folder);
}

struct elf_file *debuginfod_fetch(enum debuginfod_kind kind, const struct build_id *id,
                                  atomic_bool *cancelled)
{
    if (!id->size || *cancelled || has_timed_out)
        return nullptr;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_library);
    debuginfod_client *client = library.is_loaded ? library.begin() : nullptr;
    if (!client)
        return nullptr;
    cancelled_here = cancelled;
    library.set_progressfn(client, should_stop);
    char *path = nullptr;
    int fd = (kind == DEBUGINFOD_BINARY ? library.find_executable : library.find_debuginfo)(
        client, (const unsigned char *)id->bytes, id->size, &path);
    library.end(client);
    if (fd == -ETIME)
        has_timed_out = true;
    if (fd == -ENOENT && *cancelled)
        forget_miss(kind, id);
    if (fd < 0)
        return nullptr;
    close(fd);
    struct elf_file *file = open_by_build_id(path, id);
    free(path);
    return file;
}
