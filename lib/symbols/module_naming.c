/* The half of a module that gives names. */
#include "lib/symbols/debuginfod.h"
#include "lib/symbols/module_parts.h"

static struct namer *load_namer(struct module *module)
{
    struct module_set *set = module->set;
    struct debug_files files = debug_files_find(&module->origin, module->file);
    if (debuginfod_may_have(module->origin.path) &&
        debug_files_are_lacking(&files, module->file, &set->options)) {
        if (set->options.live)
            downloads_add(&set->downloads, module);
        else
            debug_files_download(&files, module->file, &set->downloads.cancelled);
    }
    return namer_new(&module->origin, module->file, files);
}

/* As module_begin_reading(), but it also takes the lock and loads the namer. */
static bool begin_naming(struct module *module, struct bus_guard *guard)
{
    struct naming_half *half = &module->naming;
    pthread_mutex_lock(&half->lock);
    if (module_begin_reading(module, guard)) {
        if (!half->namer)
            half->namer = load_namer(module);
        if (namer_is_intact(half->namer))
            return true;
        guard->faulted = true;
        module_end_reading(module, guard);
    }
    pthread_mutex_unlock(&half->lock);
    return false;
}

static bool end_naming(struct module *module, struct bus_guard *guard)
{
    if (!namer_is_intact(module->naming.namer))
        guard->faulted = true;
    bool is_sound = module_end_reading(module, guard);
    pthread_mutex_unlock(&module->naming.lock);
    return is_sound;
}

void module_load_names(struct module *module)
{
    struct bus_guard guard;
    if (begin_naming(module, &guard))
        end_naming(module, &guard);
}

static struct slice keep(struct interner *text, struct slice slice)
{
    return interner_key(text, slice.size ? interner_add(text, slice) : 0);
}

static void look_up(struct naming_half *half, uint64_t address, source_frames *frames)
{
    namer_frames_at(half->namer, address, frames);
    for (size_t i = 0; i < frames->count; i++) {
        frames->items[i].name = keep(&half->text, frames->items[i].name);
        frames->items[i].file = keep(&half->text, frames->items[i].file);
    }
}

void module_frames_at_each(struct module *module, const uint64_t *addresses, source_frames *frames,
                           size_t count)
{
    struct bus_guard guard;
    if (begin_naming(module, &guard)) {
        for (size_t i = 0; i < count && !guard.faulted; i++) {
            frames[i].count = 0;
            look_up(&module->naming, addresses[i], &frames[i]);
        }
        if (end_naming(module, &guard))
            return;
    }
    for (size_t i = 0; i < count; i++)
        frames[i].count = 0;
}

uint32_t module_names_version(const struct module *module)
{
    return module->naming.version;
}

bool module_is_downloading(const struct module *module)
{
    return module->naming.is_downloading;
}

void module_download_names(struct module *module)
{
    struct bus_guard guard;
    if (!module_begin_reading(module, &guard))
        return;
    struct debug_files files = debug_files_find(&module->origin, module->file);
    if (debug_files_download(&files, module->file, &module->set->downloads.cancelled)) {
        struct naming_half *half = &module->naming;
        struct namer *better = namer_new(&module->origin, module->file, files);
        pthread_mutex_lock(&half->lock);
        namer_free(half->namer);
        half->namer = better;
        half->version++;
        pthread_mutex_unlock(&half->lock);
    } else {
        debug_files_close(&files);
    }
    module_end_reading(module, &guard);
}

void naming_half_deinit(struct naming_half *half)
{
    namer_free(half->namer);
    interner_deinit(&half->text);
    pthread_mutex_destroy(&half->lock);
}
