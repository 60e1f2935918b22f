/* Names for the code that one process generated. */
#include "lib/symbols/jit.h"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/symbols/files.h"
#include "lib/symbols/growing_file.h"
#include "lib/symbols/jit_formats.h"

enum {
    LONGEST_MAP_LINE = 16 << 20
};

struct jit_code {
    pthread_mutex_t lock;
    struct symbol_options options;
    pid_t pid;
    uint64_t refreshed_at;
    struct jit_code *parent; /* or nullptr */
    uint64_t forked_at;
    ARRAY(int) folders; /* held open, since a container's files outlive the way to them */
    struct growing_file map, dump;
    struct jitdump dump_state;
    struct jit_index map_index, dump_index;
};

/* A process in a container names its map for the id that it has in there. */
static pid_t innermost_pid(pid_t pid)
{
    char *path = memory_format("/proc/%d/status", pid);
    struct buffer status = {0};
    file_read_and_close(open(path, O_RDONLY | O_CLOEXEC), &status);
    char *at = strstr(buffer_string(&status), "\nNSpid:");
    for (at = at ? at + strlen("\nNSpid:") : nullptr; at && *at == '\t';)
        pid = (pid_t)strtol(at + 1, &at, 10);
    buffer_deinit(&status);
    free(path);
    return pid;
}

/* The path by which we can reach the file that the process knows as `path`. */
static char *reach(struct jit_code *code, struct slice path)
{
    if (code->options.symfs)
        return memory_format("%s/%.*s", code->options.symfs, SLICE_ARGS(path));
    struct slice name = slice_base_name(path), folder = slice_between(path.data, name.data);
    char *ours = memory_format("%.*s", SLICE_ARGS(folder));
    char *theirs = memory_format("/proc/%d/root/%s", code->pid, ours);
    struct stat our_status, their_status;
    bool is_apart = code->options.live && stat(theirs, &their_status) == 0 &&
                    (stat(ours, &our_status) != 0 || !file_is_same(&our_status, &their_status));
    int fd = is_apart ? open(theirs, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
    free(ours);
    free(theirs);
    if (fd < 0)
        return memory_format("%.*s", SLICE_ARGS(path));
    ARRAY_PUSH(&code->folders, fd);
    return memory_format("/proc/%d/fd/%d/%.*s", getpid(), fd, SLICE_ARGS(name));
}

struct jit_code *jit_code_new(const struct symbol_options *options, pid_t pid, uint64_t not_before)
{
    struct jit_code *code = memory_new(1, sizeof *code);
    *code = (struct jit_code){.options = *options, .pid = pid};
    pthread_mutex_init(&code->lock, nullptr);
    char *path = memory_format("/tmp/perf-%d.map", options->live ? innermost_pid(pid) : pid);
    code->map = (struct growing_file){&code->options, reach(code, slice_of(path)), not_before};
    code->dump = (struct growing_file){&code->options, nullptr, not_before};
    free(path);
    return code;
}

void jit_code_free(struct jit_code *code)
{
    if (!code)
        return;
    for (size_t i = 0; i < code->folders.count; i++)
        close(code->folders.items[i]);
    ARRAY_FREE(&code->folders);
    growing_file_deinit(&code->map);
    growing_file_deinit(&code->dump);
    jit_index_deinit(&code->map_index);
    jit_index_deinit(&code->dump_index);
    pthread_mutex_destroy(&code->lock);
    free(code);
}

void jit_code_inherit(struct jit_code *code, struct jit_code *parent, uint64_t time)
{
    code->parent = parent;
    code->forked_at = time;
}

bool jit_is_dump(struct slice path)
{
    return slice_starts_with(slice_base_name(path), SLICE("jit-")) &&
           slice_ends_with(path, SLICE(".dump"));
}

void jit_code_add_dump(struct jit_code *code, struct slice path)
{
    pthread_mutex_lock(&code->lock);
    if (!code->dump.path)
        code->dump.path = reach(code, path);
    pthread_mutex_unlock(&code->lock);
}

/* A line was written between the last look at the map and this one. That is all that is known of
 * when, and for a recording that has ended, nothing is. */
static void refresh_map(struct jit_code *code)
{
    struct growing_file *map = &code->map;
    struct jit_birth birth = {code->refreshed_at, UINT64_MAX};
    bool can_date = code->options.live && !code->options.has_other_clock;
    if (can_date)
        code->refreshed_at = clock_now();
    while (growing_file_read(map) != GROWTH_NONE) {
        if (can_date)
            birth.latest = clock_now();
        unify_line_ends(&map->unused);
        size_t used = perf_map_parse(&code->map_index, buffer_slice(&map->unused), birth);
        bool is_endless = map->unused.size - used > LONGEST_MAP_LINE;
        growing_file_consume(map, is_endless ? map->unused.size : used);
    }
    if (!code->options.live && map->unused.size) { /* the last line will never get its end */
        buffer_add_byte(&map->unused, '\n');
        growing_file_consume(map,
                             perf_map_parse(&code->map_index, buffer_slice(&map->unused), birth));
    }
}

static void refresh_dump(struct jit_code *code)
{
    struct growing_file *dump = &code->dump;
    for (enum growth growth; dump->path && (growth = growing_file_read(dump)) != GROWTH_NONE;) {
        if (growth == GROWTH_AFRESH)
            code->dump_state = (struct jitdump){.has_own_clock = code->options.has_other_clock};
        growing_file_consume(
            dump, jitdump_parse(&code->dump_index, &code->dump_state, buffer_slice(&dump->unused)));
    }
}

bool jit_code_refresh(struct jit_code *code)
{
    pthread_mutex_lock(&code->lock);
    size_t before = code->map_index.entries.count + code->dump_index.entries.count;
    refresh_map(code);
    refresh_dump(code);
    bool has_grown = code->map_index.entries.count + code->dump_index.entries.count > before;
    pthread_mutex_unlock(&code->lock);
    return (code->parent && jit_code_refresh(code->parent)) || has_grown;
}

bool jit_code_has_names(struct jit_code *code)
{
    pthread_mutex_lock(&code->lock);
    bool has_names = code->map_index.entries.count || code->dump_index.entries.count;
    pthread_mutex_unlock(&code->lock);
    return has_names || (code->parent && jit_code_has_names(code->parent));
}

/* After a fork, both processes put new code at the same addresses. The child lists its own in a map
 * before running it, but may never write out the end of a dump; so a dump counts only with times.
 */
static const struct jit_function *find_inherited(const struct jit_code *child, uint64_t address)
{
    const struct jit_function *function = nullptr;
    for (; !function && child->parent; child = child->parent) {
        struct jit_code *parent = child->parent;
        pthread_mutex_lock(&parent->lock);
        if (!parent->dump_state.has_own_clock)
            function = jit_index_find_made_by(&parent->dump_index, address, child->forked_at);
        if (!function)
            function = jit_index_find_made_by(&parent->map_index, address, child->forked_at);
        pthread_mutex_unlock(&parent->lock);
    }
    return function;
}

const struct jit_function *jit_code_find(struct jit_code *code, uint64_t address, uint64_t time)
{
    pthread_mutex_lock(&code->lock);
    const struct jit_function *function = jit_index_find(&code->dump_index, address, time);
    if (!function)
        function = jit_index_find(&code->map_index, address, time);
    pthread_mutex_unlock(&code->lock);
    return function ?: find_inherited(code, address);
}
