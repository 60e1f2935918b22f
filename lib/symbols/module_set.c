/* Opening modules, sharing them, and freeing them. */
#include "lib/symbols/debuginfod.h"
#include "lib/symbols/files.h"
#include "lib/symbols/module_parts.h"

enum {
    /* Enough for a build, which runs the same compiler and libraries again and again. */
    UNUSED_LIMIT = 64,
    UNUSED_BYTES_LIMIT = 256 << 20
};

struct module_set *module_set_new(const struct symbol_options *options)
{
    struct module_set *set = memory_zeroed(1, sizeof *set);
    set->options = *options;
    pthread_mutex_init(&set->lock, nullptr);
    downloads_init(&set->downloads);
    return set;
}

/* Takes over the path in `origin`, and `file`. */
static struct module *module_new(struct module_set *set, struct origin origin,
                                 struct elf_file *file, const char *problem)
{
    struct module *module = memory_new(1, sizeof *module);
    *module = (struct module){.set = set, .origin = origin, .file = file, .problem = problem};
    if (file)
        module->build_id = file->build_id;
    pthread_mutex_init(&module->unwinding.lock, nullptr);
    pthread_mutex_init(&module->naming.lock, nullptr);
    return module;
}

static void module_free(struct module *module)
{
    struct bus_guard guard;
    bus_guard_enter(&guard);
    unwinding_half_deinit(&module->unwinding);
    naming_half_deinit(&module->naming);
    bus_guard_leave(&guard);
    elf_file_close(module->file);
    free((char *)module->origin.path);
    free(module);
}

void module_set_free(struct module_set *set)
{
    if (!downloads_deinit(&set->downloads))
        return;
    for (size_t i = 0; i < set->modules.count; i++)
        module_free(set->modules.items[i]);
    ARRAY_FREE(&set->modules);
    pthread_mutex_destroy(&set->lock);
    free(set);
}

unsigned module_set_await_downloads(struct module_set *set, uint64_t nanoseconds)
{
    return downloads_await(&set->downloads, nanoseconds);
}

static bool is_same_module(const struct module *known, const struct module *fresh)
{
    if (!known->file || !fresh->file)
        return known->file == fresh->file && known->problem == fresh->problem &&
               strcmp(known->origin.path, fresh->origin.path) == 0 &&
               slice_equal(build_id_slice(&known->build_id), build_id_slice(&fresh->build_id));
    if (known->problem)
        return false;
    if (fresh->build_id.size)
        return build_id_matches(&known->build_id, &fresh->build_id);
    return fresh->file->status.st_size &&
           file_is_unchanged(&known->file->status, &fresh->file->status);
}

static struct module *take_out(struct module_set *set, size_t index)
{
    struct module **place = &set->modules.items[index], *module = *place;
    memmove(place, place + 1, (--set->modules.count - index) * sizeof *place);
    return module;
}

/* Puts `module` last in the set, with one more reference. */
static struct module *hand_out(struct module_set *set, struct module *module)
{
    ARRAY_PUSH(&set->modules, module);
    module->references++;
    return module;
}

static struct module *find_by_build_id(struct module_set *set, const struct build_id *id)
{
    struct module *found = nullptr;
    pthread_mutex_lock(&set->lock);
    for (size_t i = set->modules.count; id->size && !found && i--;) {
        const struct module *known = set->modules.items[i];
        if (!known->problem && build_id_matches(&known->build_id, id))
            found = hand_out(set, take_out(set, i));
    }
    pthread_mutex_unlock(&set->lock);

    /* Its file may have been overwritten while nothing was reading it. */
    struct bus_guard guard;
    if (found && module_begin_reading(found, &guard) && module_end_reading(found, &guard))
        return found;
    module_release(found);
    return nullptr;
}

/* Returns `fresh`, or frees it and returns the module that it repeats. */
static struct module *share(struct module_set *set, struct module *fresh)
{
    struct module *shared = nullptr;
    pthread_mutex_lock(&set->lock);
    for (size_t i = set->modules.count; !shared && i--;)
        if (is_same_module(set->modules.items[i], fresh))
            shared = hand_out(set, take_out(set, i));
    if (!shared)
        hand_out(set, fresh)->serial = ++set->last_serial;
    pthread_mutex_unlock(&set->lock);
    if (!shared)
        return fresh;
    module_free(fresh);
    return shared;
}

static struct origin origin_of(struct module_set *set, struct slice path, pid_t pid)
{
    slice_strip_suffix(&path, SLICE(" (deleted)"));
    return (struct origin){&set->options, memory_format("%.*s", SLICE_ARGS(path)), pid};
}

struct module *module_open(struct module_set *set, const struct module_request *request)
{
    struct module *module = find_by_build_id(set, &request->build_id);
    if (module)
        return module;

    struct origin origin = origin_of(set, request->path, request->pid);
    const char *problem;
    struct elf_file *file = search_binary(&origin, request, &problem);
    if (!file && !set->options.live && debuginfod_may_have(origin.path))
        file = debuginfod_fetch(DEBUGINFOD_BINARY, &request->build_id, &set->downloads.cancelled);
    module = module_new(set, origin, file, file ? nullptr : problem);
    if (!file)
        module->build_id = request->build_id;
    return share(set, module);
}

struct module *module_retain(struct module *module)
{
    pthread_mutex_lock(&module->set->lock);
    module->references++;
    pthread_mutex_unlock(&module->set->lock);
    return module;
}

/* Takes out a module that nothing refers to, if such modules that are newer fill the limits. */
static struct module *take_surplus(struct module_set *set)
{
    struct module *surplus = nullptr;
    size_t count = 0, bytes = 0;
    pthread_mutex_lock(&set->lock);
    for (size_t i = set->modules.count; !surplus && i--;) {
        const struct module *module = set->modules.items[i];
        if (module->references)
            continue;
        if (count++ == UNUSED_LIMIT || bytes > UNUSED_BYTES_LIMIT)
            surplus = take_out(set, i);
        bytes += module->file ? module->file->bytes.size : 0;
    }
    pthread_mutex_unlock(&set->lock);
    return surplus;
}

void module_release(struct module *module)
{
    if (!module)
        return;
    struct module_set *set = module->set;
    pthread_mutex_lock(&set->lock);
    bool is_unused = --module->references == 0;
    pthread_mutex_unlock(&set->lock);
    for (struct module *surplus; is_unused && (surplus = take_surplus(set));)
        module_free(surplus);
}
