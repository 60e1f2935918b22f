/* Bodies of code, and the places in them that stacks have passed through.
 *
 * An image is a module, the code that one process generated, or the kernel. It keeps a site for
 * each place that was seen, with its unwind rule and, later, its frames, so that neither is looked
 * up twice. It lasts as long as a process maps it or a window has counted it.
 *
 * The thread that feeds the stream owns all of this, except for the fields marked otherwise. */
#pragma once

#include "collapse/perf_stream/registry.h"
#include "lib/profile/profile.h"
#include "lib/symbols/jit.h"
#include "lib/symbols/kernel.h"
#include "lib/unwind/rule.h"

enum image_kind {
    IMAGE_MODULE,
    IMAGE_JIT,
    IMAGE_KERNEL,
    IMAGE_NOWHERE, /* stands for every address that is not mapped */
};

/* Those that need flags before their own functions can be named. */
enum runtime {
    RUNTIME_NONE,
    RUNTIME_NODE,
    RUNTIME_JAVA,
    RUNTIME_PYTHON,
    RUNTIME_COUNT,
};

struct site {
    uint64_t key; /* in its image */
    struct unwind_rule rule;
    uint32_t window, label; /* the last window to count it, and its label there */
    struct image *image;
    uint64_t address;                    /* as the image's symbols have it */
    uint64_t time;                       /* when generated code was first seen here */
    const struct jit_function *function; /* if it was known by then */

    /* Written by the naming pool; read only while that is at rest. */
    const frame_id *frames; /* in the image's names, outermost first; nullptr until named */
    uint32_t frame_count;
    bool is_unnamed;
    bool is_entry; /* threads start in its function */
};

typedef ARRAY(struct site *) site_list;

/* Used by one naming thread at a time. */
struct image_names {
    struct profile profile; /* only its strings, modules and frames */
    struct interner symbols;
    ARRAY(string_id) name_of; /* by symbol */
    struct arena frame_lists;
    uint32_t version; /* of a module's names */
    bool is_loaded;
    struct kernel_symbols *kernel;
    struct error *kernel_error;
};

struct image {
    enum image_kind kind;
    enum runtime runtime;
    unsigned references;
    struct images *owner;
    struct module *module;
    struct jit_code *jit;
    uint64_t jit_refreshed;    /* in which batch */
    struct image *forked_from; /* retained; whose generated code this one began with */

    site_list sites;
    struct id_table index;
    struct arena arena;

    /* In the last window to count it: */
    uint32_t window;
    uint64_t samples;         /* of the process whose generated code this is */
    uint64_t unnamed_samples; /* whose leaf is here, and has no name */

    struct image_names names;

    /* Under the naming pool's lock: */
    site_list unnamed;
    bool is_scheduled;
};

struct images {
    struct symbol_options options;
    struct module_set *modules;
    registry by_serial;
    struct image *kernel, *nowhere;
    struct kernel_identity kernel_identity; /* fixed once the kernel is in use */
    char kernel_anchor[64], kernel_release[128];
    bool kernel_in_use;
    uint64_t batch; /* rises whenever more may have been written to JIT maps */
};

/* `images` must not move. */
void images_init(struct images *images, const struct symbol_options *options);

/* Every image must have been released. */
void images_deinit(struct images *images);

/* These return a new reference. */
struct image *images_open_module(struct images *images, const struct module_request *request);
struct image *images_open_jit(struct images *images, int32_t pid, uint64_t not_before);

/* Gives the new `child` the generated code that `parent` had at `time`. */
void image_inherit_jit(struct image *child, struct image *parent, uint64_t time);

/* Both allow nullptr. */
struct image *image_retain(struct image *image);
void image_release(struct image *image);

/* The rest of image_site(). */
struct site *image_add_site(struct image *image, uint64_t key, const struct unwind_cpu *cpu);

/* `key` is a file offset in a module, and otherwise an address. `cpu` may be nullptr. */
static inline struct site *image_site(struct image *image, uint64_t key,
                                      const struct unwind_cpu *cpu)
{
    uint32_t hash = hash_number(key);
    ID_TABLE_CANDIDATES (slot, &image->index, hash)
        if (slot->hash == hash && image->sites.items[slot->id - 1]->key == key)
            return image->sites.items[slot->id - 1];
    return image_add_site(image, key, cpu);
}

/* For generated code, where one address may hold different functions over time. */
struct site *image_jit_site(struct image *image, uint64_t address, uint64_t time);
