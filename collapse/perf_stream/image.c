/* Images and their sites. */
#include "collapse/perf_stream/image.h"

/* Sets a key that is a function apart from those that are user addresses. */
#define FUNCTION_KEY (UINT64_C(1) << 63)

enum {
    MOST_GENERATIONS = 16 /* a program that forks and exits over and over must not pile them up */
};

static struct image *image_new(struct images *images, enum image_kind kind)
{
    struct image *image = memory_zeroed(1, sizeof *image);
    image->kind = kind;
    image->references = 1;
    image->owner = images;
    profile_init(&image->names.profile, (struct profile_detail){0});
    return image;
}

void images_init(struct images *images, const struct symbol_options *options)
{
    *images = (struct images){.options = *options, .batch = 1};
    images->modules = module_set_new(&images->options);
    images->kernel = image_new(images, IMAGE_KERNEL);
    images->nowhere = image_new(images, IMAGE_NOWHERE);
}

void images_deinit(struct images *images)
{
    image_release(images->kernel);
    image_release(images->nowhere);
    ARRAY_FREE(&images->by_serial);
    module_set_free(images->modules);
}

struct image *images_open_module(struct images *images, const struct module_request *request)
{
    struct module *module = module_open(images->modules, request);
    struct image *image = registry_find(&images->by_serial, module_serial(module));
    if (image) {
        module_release(module);
        return image_retain(image);
    }
    image = image_new(images, IMAGE_MODULE);
    image->module = module;
    registry_put(&images->by_serial, module_serial(module), image);
    return image;
}

struct image *images_open_jit(struct images *images, int32_t pid, uint64_t not_before)
{
    struct image *image = image_new(images, IMAGE_JIT);
    image->jit = jit_code_new(&images->options, pid, not_before);
    return image;
}

void image_inherit_jit(struct image *child, struct image *parent, uint64_t time)
{
    unsigned generations = 1;
    for (const struct image *at = parent->forked_from; at; at = at->forked_from)
        generations++;
    if (generations > MOST_GENERATIONS)
        return;
    child->forked_from = image_retain(parent);
    jit_code_inherit(child->jit, parent->jit, time);
}

struct image *image_retain(struct image *image)
{
    if (image)
        image->references++;
    return image;
}

static void names_deinit(struct image_names *names)
{
    profile_deinit(&names->profile);
    interner_deinit(&names->symbols);
    ARRAY_FREE(&names->name_of);
    arena_deinit(&names->frame_lists);
    kernel_symbols_free(names->kernel);
    error_free(names->kernel_error);
}

void image_release(struct image *image)
{
    if (!image || --image->references > 0)
        return;
    if (image->module)
        registry_remove(&image->owner->by_serial, module_serial(image->module), image);
    module_release(image->module);
    jit_code_free(image->jit);
    image_release(image->forked_from);
    names_deinit(&image->names);
    ARRAY_FREE(&image->sites);
    ARRAY_FREE(&image->unnamed);
    id_table_deinit(&image->index);
    arena_deinit(&image->arena);
    free(image);
}

struct site *image_add_site(struct image *image, uint64_t key, const struct unwind_cpu *cpu)
{
    struct site *site = arena_allocate(&image->arena, sizeof *site);
    *site = (struct site){.key = key, .image = image, .address = key};
    if (image->module && !module_address_of(image->module, key, &site->address)) {
        site->rule.method = UNWIND_UNREADABLE;
        site->address = UINT64_MAX;
    } else if (image->module && cpu) {
        site->rule = unwind_rule_at(cpu, image->module, site->address);
    }
    ARRAY_PUSH(&image->sites, site);
    id_table_add(&image->index, hash_number(key), (uint32_t)image->sites.count);
    return site;
}

/* Numba and the like generate ordinary functions in the same process. A dump is written in blocks,
 * so it may not list the newest trampolines yet. */
static bool is_python_trampoline(struct image *image, const struct jit_function *function)
{
    if (image->runtime != RUNTIME_PYTHON)
        return false;
    return function ? slice_starts_with(function->name, SLICE("py::"))
                    : jit_code_has_names(image->jit);
}

struct site *image_jit_site(struct image *image, uint64_t address, uint64_t time)
{
    if (image->jit_refreshed != image->owner->batch) {
        image->jit_refreshed = image->owner->batch;
        jit_code_refresh(image->jit);
    }
    const struct jit_function *function = jit_code_find(image->jit, address, time);
    size_t known = image->sites.count;
    struct site *site = image_site(
        image, function ? (uintptr_t)function | FUNCTION_KEY : address & ~FUNCTION_KEY, nullptr);
    if (image->sites.count > known) {
        site->function = function;
        site->time = time;
        if (is_python_trampoline(image, function))
            site->rule.method = UNWIND_TRAMPOLINE;
    }
    return site;
}
