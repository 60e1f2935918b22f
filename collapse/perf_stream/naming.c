/* Giving sites their frames. */
#include "collapse/perf_stream/naming.h"

#include <inttypes.h>

#include "lib/base/digits.h"
#include "lib/profile/names.h"

constexpr size_t BATCH_SIZE = 32;

struct naming {
    struct image *image;
    struct profile *profile;
    bool show_addresses;
    struct slice path;
    module_id module;
    source_frames sources[BATCH_SIZE]; /* of the sites in hand, if they are in a module */
    frame_list frames;
};

/* Where stacks end when the start-up code has no frame pointer or no unwind rules, or where Go
 * leaves a goroutine for the thread's own stack. */
static bool is_entry_function(struct slice symbol)
{
    static const char *const entries[] = {
        "_start",
        "_dl_start_user",
        "_dl_start",
        "_dl_init",
        "main",
        "start_thread",
        "__libc_start_main",
        "__libc_start_call_main",
        "clone",
        "__clone",
        "clone3",
        "__clone3",
        "thread_start",
        "__start_context",
        "libc_start_main_stage2",
        "runtime.goexit",
        "runtime.mstart",
        "runtime.rt0_go",
        "runtime.mcall",
        "runtime.morestack",
        "runtime.systemstack",
    };
    slice_strip_suffix(&symbol, SLICE(".abi0"));
    return slice_is_one_of(slice_split(&symbol, '@'), entries, COUNT_OF(entries));
}

/* A stripped C library has no name for the function that starts threads. */
static bool is_c_library(struct slice path)
{
    struct slice name = slice_base_name(path);
    return slice_starts_with(name, SLICE("libc.so")) || slice_starts_with(name, SLICE("libc-2.")) ||
           slice_starts_with(name, SLICE("libpthread")) ||
           slice_starts_with(name, SLICE("ld-musl"));
}

/* "liblzma.so.5+0x1a2b0", which only the unwind table knows as a function. */
static bool is_placeholder(struct slice symbol)
{
    return slice_strip_numbered(&symbol, SLICE("+0x"), 16);
}

static string_id name_once(struct naming *naming, struct slice symbol)
{
    struct image_names *names = &naming->image->names;
    uint32_t id = interner_add(&names->symbols, symbol);
    ARRAY_EXTEND(&names->name_of, (size_t)id + 1);
    if (!names->name_of.items[id])
        names->name_of.items[id] = is_placeholder(symbol) ? name_verbatim(naming->profile, symbol)
                                                          : name_of_symbol(naming->profile, symbol);
    return names->name_of.items[id];
}

static void add_frame(struct naming *naming, struct frame frame)
{
    ARRAY_PUSH(&naming->frames, profile_add_frame(naming->profile, frame));
}

static void add_unknown(struct naming *naming, struct site *site, enum frame_kind kind)
{
    struct slice place = slice_base_name(naming->path);
    if (slice_ends_with(place, SLICE("]")) && slice_strip_prefix(&place, SLICE("[")))
        place.size--;
    struct buffer label = {0};
    buffer_add(&label, place.size ? place : SLICE("unknown"));
    if (naming->show_addresses)
        buffer_format(&label, " <%" PRIx64 ">", site->key);
    add_frame(naming, (struct frame){name_of_unknown(naming->profile, buffer_slice(&label)),
                                     naming->module, .kind = kind, .flags = FRAME_UNNAMED});
    buffer_deinit(&label);
    site->is_unnamed = true;
}

static void look_up_sources(struct naming *naming, struct site *const *sites, size_t count)
{
    uint64_t addresses[BATCH_SIZE];
    /* Nothing calls the code that returns from a signal, so there was no call to step back into. */
    for (size_t i = 0; i < count; i++)
        addresses[i] = sites[i]->address + (sites[i]->rule.method == UNWIND_SIGNAL);
    module_frames_at_each(naming->image->module, addresses, naming->sources, count);
}

static void name_in_module(struct naming *naming, struct site *site, const source_frames *found)
{
    const struct source_frame *sources = found->items;
    struct slice function = found->count ? sources[0].name : SLICE("");
    if (function.size == 0)
        add_unknown(naming, site, FRAME_NATIVE);
    site->is_unnamed |= is_placeholder(function);
    site->is_entry = site->is_unnamed ? is_c_library(naming->path) : is_entry_function(function);

    for (size_t i = 0; i < found->count; i++) {
        if (sources[i].name.size == 0)
            continue;
        add_frame(naming, (struct frame){
                              .name = name_once(naming, sources[i].name),
                              .module = naming->module,
                              .file = name_verbatim(naming->profile, sources[i].file),
                              .line = sources[i].line,
                              .kind = i ? FRAME_INLINED : FRAME_NATIVE,
                              .flags = i == 0 && site->is_unnamed ? FRAME_UNNAMED : 0,
                          });
    }
}

static void name_in_kernel(struct naming *naming, struct site *site)
{
    struct kernel_symbol symbol;
    if (!kernel_symbols_find(naming->image->names.kernel, site->address, &symbol)) {
        add_unknown(naming, site, FRAME_KERNEL);
        return;
    }
    struct frame frame = {name_once(naming, symbol.name), naming->module, .kind = FRAME_KERNEL};
    if (symbol.module.size) {
        char *path = memory_format("[%.*s]", SLICE_ARGS(symbol.module));
        frame.module = profile_add_module(naming->profile, slice_of(path), SLICE(""));
        free(path);
    }
    add_frame(naming, frame);
}

static void name_in_jit(struct naming *naming, struct site *site)
{
    const struct jit_function *function =
        site->function ?: jit_code_find(naming->image->jit, site->address, site->time);
    if (!function || function->name.size == 0) {
        add_unknown(naming, site, FRAME_JIT);
        return;
    }
    frames_of_jit_symbol(naming->profile, function->name, naming->module, &naming->frames);
    if (naming->image->owner->options.no_inline)
        naming->frames.count = 1;
}

static void name_site(struct naming *naming, struct site *site, const source_frames *sources)
{
    naming->frames.count = 0;
    site->is_unnamed = false;
    if (naming->image->kind == IMAGE_MODULE)
        name_in_module(naming, site, sources);
    else if (naming->image->kind == IMAGE_KERNEL)
        name_in_kernel(naming, site);
    else if (naming->image->kind == IMAGE_JIT)
        name_in_jit(naming, site);
    else
        add_unknown(naming, site, FRAME_NATIVE);

    struct slice frames = {(const char *)naming->frames.items,
                           naming->frames.count * sizeof(frame_id)};
    site->frames = (const void *)arena_copy(&naming->image->names.frame_lists, frames).data;
    site->frame_count = (uint32_t)naming->frames.count;
}

static void load(struct image *image)
{
    struct image_names *names = &image->names;
    names->is_loaded = true;
    if (image->kind == IMAGE_KERNEL)
        names->kernel_error = kernel_symbols_load(&image->owner->options,
                                                  &image->owner->kernel_identity, &names->kernel);
    if (image->kind == IMAGE_MODULE) {
        names->version = module_names_version(image->module);
        module_load_names(image->module);
    }
}

static struct slice path_of(const struct image *image)
{
    if (image->kind == IMAGE_MODULE)
        return module_path(image->module);
    if (image->kind == IMAGE_KERNEL)
        return SLICE("[kernel.kallsyms]");
    return image->kind == IMAGE_JIT ? SLICE("[jit]") : SLICE("");
}

void naming_name_sites(struct image *image, const site_list *sites, bool show_addresses)
{
    if (!image->names.is_loaded)
        load(image);

    struct naming naming = {image, &image->names.profile, show_addresses, path_of(image)};

    struct build_id_text id = {0};
    if (image->module)
        id = build_id_text(module_build_id(image->module));
    naming.module = profile_add_module(naming.profile, naming.path, slice_of(id.hex));

    for (size_t i = 0; i < sites->count; i++) {
        if (image->kind == IMAGE_MODULE && i % BATCH_SIZE == 0)
            look_up_sources(&naming, sites->items + i, MIN(sites->count - i, BATCH_SIZE));
        name_site(&naming, sites->items[i], &naming.sources[i % BATCH_SIZE]);
    }
    for (size_t i = 0; i < BATCH_SIZE; i++)
        ARRAY_FREE(&naming.sources[i]);
    ARRAY_FREE(&naming.frames);
}

bool naming_forget_outdated(struct image *image)
{
    if (image->module && image->names.version != module_names_version(image->module))
        image->names.version = module_names_version(image->module);
    else if (image->jit)
        jit_code_refresh(image->jit);
    else
        return false;

    bool any = false;
    for (size_t i = 0; i < image->sites.count; i++) {
        struct site *site = image->sites.items[i];
        if (image->module || (site->frames && site->is_unnamed && !site->function &&
                              jit_code_find(image->jit, site->address, site->time))) {
            site->frames = nullptr;
            any = true;
        }
    }
    return any;
}
