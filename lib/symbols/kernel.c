/* Names for kernel addresses, from kallsyms. */
#include "lib/symbols/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/utsname.h>

#include "lib/base/clock.h"
#include "lib/symbols/alias.h"
#include "lib/symbols/files.h"
#include "lib/symbols/range_table.h"

#define RUNNING_LIST "/proc/kallsyms"

enum {
    PAGE = 4096,
    LONGEST_FUNCTION = 1 << 20
};

struct kernel_symbols {
    struct buffer text;
    range_table starts; /* the list gives no sizes; each value is an offset in `text` */
    uint64_t anchor_address;
    bool has_stale_modules; /* they may have been elsewhere in the recording */
};

/* What follows the address in a line such as "ffffffffc0a01000 t ext4_iget\t[ext4]". */
struct entry {
    char type;
    struct kernel_symbol symbol;
};

static struct entry parse_entry(struct slice line)
{
    struct entry entry = {0};
    if (line.size < 3 || !byte_is_blank(line.data[1]))
        return entry;
    entry.type = line.data[0];
    line = slice_trim(slice_skip(line, 2));
    const char *bracket = slice_ends_with(line, SLICE("]")) ? slice_find_last(line, '[') : nullptr;
    entry.symbol.name = bracket ? slice_trim(slice_between(line.data, bracket)) : line;
    entry.symbol.module = bracket ? slice_between(bracket + 1, slice_end(line) - 1) : SLICE("");
    return entry;
}

static struct entry entry_of(const struct kernel_symbols *symbols, const struct range *start)
{
    struct slice rest = slice_skip(buffer_slice(&symbols->text), start->value);
    return parse_entry(slice_split(&rest, '\n'));
}

static void index_lines(struct kernel_symbols *symbols, struct slice anchor)
{
    unify_line_ends(&symbols->text);
    struct slice rest = buffer_slice(&symbols->text);
    while (rest.size) {
        struct slice line = trim_line(slice_split(&rest, '\n'));
        uint64_t address;
        if (!take_hex_field(&line, &address) || !address)
            continue;
        struct entry entry = parse_entry(line);
        if (!entry.symbol.name.size)
            continue;
        if (!entry.symbol.module.size && slice_equal(entry.symbol.name, anchor))
            symbols->anchor_address = address;
        range_table_add(&symbols->starts, address, address + 1,
                        (uint64_t)(line.data - symbols->text.data));
    }
    range_table_sort(&symbols->starts);
}

/* To a user who may not see addresses, the kernel lists them all as zero. */
static bool hides_addresses(struct slice text)
{
    uint64_t address;
    for (struct slice rest = text; rest.size;) {
        struct slice line = slice_split(&rest, '\n');
        if (take_hex_field(&line, &address) && address)
            return false;
    }
    return true;
}

static struct error *read_list(const char *path, struct buffer *text)
{
    text->size = 0;
    if (!file_read_and_close(open(path, O_RDONLY | O_CLOEXEC), text))
        return error_system(errno, "cannot read %s", path);
    return nullptr;
}

static struct error *read_running_list(const struct symbol_options *options, struct buffer *text)
{
    struct error *error = read_list(RUNNING_LIST, text);
    if (!error && hides_addresses(buffer_slice(text)))
        error =
            error_new(RUNNING_LIST " hides its addresses from this user (kernel.kptr_restrict)");
    if (!error || !options->read_privileged)
        return error;
    error_free(error);
    text->size = 0;
    return options->read_privileged(options->context, RUNNING_LIST, text);
}

/* Indexes the text that was read from `path`, unless it turns out to be from another boot. */
static struct error *accept_list(struct kernel_symbols *symbols, const char *path,
                                 const struct kernel_identity *recorded)
{
    symbols->starts.count = 0;
    symbols->anchor_address = 0;
    index_lines(symbols, recorded->anchor);
    if (!symbols->starts.count)
        return error_new("%s has no kernel addresses; it should be a copy of " RUNNING_LIST
                         " made by root, with kernel.kptr_restrict below 2",
                         path);
    if (recorded->anchor_address && symbols->anchor_address &&
        recorded->anchor_address != symbols->anchor_address)
        return error_new("%s is not from the boot that was recorded; give that boot's list with "
                         "--kallsyms",
                         path);
    return nullptr;
}

bool is_running_release(struct slice release)
{
    struct utsname system;
    return uname(&system) == 0 && slice_equal(slice_of(system.release), release);
}

static bool is_running(const struct kernel_identity *recorded)
{
    struct buffer notes = {0};
    file_read_and_close(open("/sys/kernel/notes", O_RDONLY | O_CLOEXEC), &notes);
    struct build_id running = build_id_in_notes(buffer_slice(&notes));
    buffer_deinit(&notes);
    if (running.size && recorded->build_id.size)
        return build_id_matches(&running, &recorded->build_id);
    return is_running_release(recorded->release);
}

static struct error *load_running(struct kernel_symbols *symbols,
                                  const struct symbol_options *options,
                                  const struct kernel_identity *recorded)
{
    if (!is_running(recorded))
        return error_new("the recording is not known to be from the running kernel; give a copy of "
                         "its " RUNNING_LIST " with --kallsyms");
    if (!recorded->anchor_address)
        return error_new("the recording does not say where the kernel was loaded; give a copy of "
                         "that boot's " RUNNING_LIST " with --kallsyms");
    uint64_t booted_at = (clock_read(CLOCK_REALTIME) - clock_read(CLOCK_BOOTTIME)) / SECOND;
    symbols->has_stale_modules = recorded->recorded_at && recorded->recorded_at < booted_at;
    TRY(read_running_list(options, &symbols->text));
    return accept_list(symbols, RUNNING_LIST, recorded);
}

/* perf keeps one copy for each kernel, from whichever boot it first recorded. */
static bool load_cached(struct kernel_symbols *symbols, const struct kernel_identity *recorded)
{
    if (!recorded->build_id.size || !recorded->anchor_address)
        return false;
    char *folder = perf_cache_folder();
    char *path = memory_format("%s/[kernel.kallsyms]/%s/kallsyms", folder,
                               build_id_text(&recorded->build_id).hex);
    symbols->has_stale_modules = true;
    struct error *error = read_list(path, &symbols->text);
    if (!error)
        error = accept_list(symbols, path, recorded);
    bool loaded = !error && symbols->anchor_address;
    error_free(error);
    free(path);
    free(folder);
    return loaded;
}

static struct error *load(struct kernel_symbols *symbols, const struct symbol_options *options,
                          const struct kernel_identity *recorded)
{
    if (options->kallsyms) {
        TRY(read_list(options->kallsyms, &symbols->text));
        return accept_list(symbols, options->kallsyms, recorded);
    }
    if (options->live) {
        TRY(read_running_list(options, &symbols->text));
        return accept_list(symbols, RUNNING_LIST, recorded);
    }
    struct error *error = load_running(symbols, options, recorded);
    if (!error || !load_cached(symbols, recorded))
        return error;
    error_free(error);
    return nullptr;
}

struct error *kernel_symbols_load(const struct symbol_options *options,
                                  const struct kernel_identity *recorded,
                                  struct kernel_symbols **symbols)
{
    *symbols = memory_zeroed(1, sizeof **symbols);
    struct error *error =
        load(*symbols, options, recorded ? recorded : &(struct kernel_identity){0});
    if (error) {
        kernel_symbols_free(*symbols);
        *symbols = nullptr;
    }
    return error;
}

static bool is_function(const struct entry *entry)
{
    struct slice name = entry->symbol.name;
    return entry->type && strchr("tTwW", entry->type) && !slice_equal(name, SLICE("_etext")) &&
           !slice_equal(name, SLICE("_einittext"));
}

/* A function runs up to the next symbol of its module. What follows a module's last symbol, or a
 * BPF program, may be code that was loaded later, so it is believed only to the end of its page. */
static uint64_t end_of(const struct kernel_symbols *symbols, const struct range *start,
                       struct slice module)
{
    const struct range *next = start + 1;
    bool is_followed = next < symbols->starts.items + symbols->starts.count &&
                       next->start - start->start <= LONGEST_FUNCTION &&
                       !slice_equal(module, SLICE("bpf")) &&
                       slice_equal(entry_of(symbols, next).symbol.module, module);
    return is_followed ? next->start : (start->start | (PAGE - 1)) + 1;
}

bool kernel_symbols_find(const struct kernel_symbols *symbols, uint64_t address,
                         struct kernel_symbol *symbol)
{
    const struct range *last = symbols ? range_table_before(&symbols->starts, address) : nullptr;
    struct alias best = {0};
    for (const struct range *at = last; at;
         at = range_table_twin(&symbols->starts, at, at->start)) {
        struct entry entry = entry_of(symbols, at);
        struct alias alias = {entry.symbol.name, .is_local = entry.type == 't',
                              .is_weak = entry.type == 'w' || entry.type == 'W'};
        if (is_function(&entry) && (!best.name.size || alias_is_better(&alias, &best))) {
            best = alias;
            *symbol = entry.symbol;
        }
    }
    return best.name.size && address < end_of(symbols, last, symbol->module) &&
           !(symbol->module.size && symbols->has_stale_modules);
}

void kernel_symbols_free(struct kernel_symbols *symbols)
{
    if (!symbols)
        return;
    buffer_deinit(&symbols->text);
    ARRAY_FREE(&symbols->starts);
    free(symbols);
}
