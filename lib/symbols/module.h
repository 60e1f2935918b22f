/* A module is one executable or shared library: its layout, its unwind rules and its names.
 *
 * An "offset" counts bytes in the file: a sampled address, less the start of its mapping, plus the
 * mapping's file offset. An "address" is what the ELF file's own tables use. Callers step a return
 * address back into its call; nothing here does.
 *
 * Every call is thread-safe. A module's unwinding half and naming half share no lock, so unwinding
 * never waits for a debug file that is being loaded for names, and different modules are named in
 * parallel. Every call also works on a module that has a problem, and finds nothing. */
#pragma once

#include <elfutils/libdw.h>
#include <sys/types.h>

#include "lib/symbols/build_id.h"
#include "lib/symbols/go_table.h"
#include "lib/symbols/options.h"
#include "lib/symbols/source_frame.h"

/* ---- Opening ---- */

/* The modules in use. Mappings of the same file share one, by build id or else by inode. */
struct module_set;
struct module;

NEVER_NULL struct module_set *module_set_new(const struct symbol_options *options);

/* Every module must have been released. */
void module_set_free(struct module_set *set);

/* What a recording says about a mapped file. Only `path` is required. */
struct module_request {
    struct slice path;        /* as recorded, with any " (deleted)"; or "[vdso]" */
    struct build_id build_id; /* a file with another id is never used */
    uint64_t inode;           /* checked when there is no build id */
    uint64_t not_after;       /* likewise: wall-clock seconds by which the file was last changed */
    pid_t pid;                /* when live: leads to files in a container, and deleted ones */
    struct slice kernel_release; /* as from `uname -r`; vouches for a vdso without a build id */
    uint64_t start, end;         /* of the mapping in that process */
};

/* Returns a new reference to the module, whose file is held open from now on. This takes some tens
 * of microseconds, or less for a known build id: tables are read when first needed.
 * "[vdso]" is this process's own if the recording is live or is from the running kernel. */
NEVER_NULL struct module *module_open(struct module_set *set, const struct module_request *request);

/* Returns `module`, with one more reference. */
struct module *module_retain(struct module *module);

/* The last release frees the module, though the set keeps a few of the latest for the next process
 * that maps them. nullptr is allowed. */
void module_release(struct module *module);

/* The path that it was first opened by, without " (deleted)". */
struct slice module_path(const struct module *module);

const struct build_id *module_build_id(const struct module *module);

/* Unique in the set, from 1 up, and never used again: a key for caches that outlive the module. */
uint32_t module_serial(const struct module *module);

/* nullptr, or why the module gives no names, as a phrase to follow its path: "was rebuilt or
 * replaced after it was recorded". It can appear later, if the file is overwritten in place. */
const char *module_problem(const struct module *module);

/* ---- Layout and unwinding: these never wait for names ---- */

/* EM_X86_64, EM_AARCH64...; EM_NONE if the file cannot be used. */
unsigned module_machine(const struct module *module);

/* The address of the entry point, or 0. */
uint64_t module_entry(const struct module *module);

/* Translates by the loadable segment that holds `offset`. False if none does. */
bool module_address_of(const struct module *module, uint64_t offset, uint64_t *address);

/* Copies up to `size` bytes of code from `address`, and returns how many there were. */
size_t module_read_code(struct module *module, uint64_t address, void *into, size_t size);

/* Calls `use` with the row of call frame information for `address`, from .eh_frame or else
 * .debug_frame, and returns true; or returns false if there is none. The row and its expressions
 * last only for the call, so reduce them to something that can be cached. */
bool module_with_frame_rules(struct module *module, uint64_t address,
                             void (*use)(Dwarf_Frame *row, void *context), void *context);

/* From Go's own tables, which survive stripping. False if `address` is not in Go code. */
bool module_go_frame(struct module *module, uint64_t address, struct go_frame *frame);

/* ---- Names: the first call on a module may take long, so keep these off the unwinding thread ----
 */

/* Replaces the contents of `frames[i]` with what is at `addresses[i]`, leaving it empty if nothing
 * is known. The text lives as long as the module. A stub is "memcpy@plt", and a function that only
 * the unwind table knows is "liblzma.so.5+0x1a2b0". Each call checks that the file is unchanged,
 * which can cost more than a look-up, so ask for a few dozen at once. */
void module_frames_at_each(struct module *module, const uint64_t *addresses, source_frames *frames,
                           size_t count);

static inline void module_frames_at(struct module *module, uint64_t address, source_frames *frames)
{
    module_frames_at_each(module, &address, frames, 1);
}

/* Does the slow part of the first module_frames_at() ahead of time. */
void module_load_names(struct module *module);

/* Grows when the names that were given so far should be asked for again, because a debug file has
 * been downloaded. */
uint32_t module_names_version(const struct module *module);

/* Whether a live recording has asked a server for its debug file, and has had no answer yet. */
bool module_is_downloading(const struct module *module);

/* Waits at most `nanoseconds` for downloads that a live recording started, and returns how many are
 * still running. */
unsigned module_set_await_downloads(struct module_set *set, uint64_t nanoseconds);
