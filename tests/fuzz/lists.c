/* The target for lists of addresses and names: perf maps, jitdump files and kallsyms. */
#include <inttypes.h>

#include "lib/base/cursor.h"
#include "lib/symbols/files.h"
#include "lib/symbols/jit_formats.h"
#include "lib/symbols/kernel.h"
#include "tests/fuzz/target.h"

enum list_kind {
    PERF_MAP,
    JITDUMP,
    JITDUMP_ON_OTHER_CLOCK,
    KALLSYMS
};

/* Takes the bytes as a growing file yields them, `piece` at a time. */
static void parse_jit(struct jit_index *index, enum list_kind kind, struct slice bytes,
                      size_t piece)
{
    struct jitdump dump = {.has_own_clock = kind == JITDUMP_ON_OTHER_CLOCK};
    for (size_t used = 0, end = 0; end < bytes.size;) {
        end = MIN(end + piece, bytes.size);
        /* In a block of its own, so that reading past either end shows. */
        char *copy = memcpy(memory_new(end - used, 1), bytes.data + used, end - used);
        struct slice unused = {copy, end - used};
        used += kind == PERF_MAP ? perf_map_parse(index, unused, (struct jit_birth){0, UINT64_MAX})
                                 : jitdump_parse(index, &dump, unused);
        MUST(used <= end);
        free(copy);
    }
}

static void find_jit(struct buffer *out, struct jit_index *index, uint64_t address, uint64_t time)
{
    const struct jit_function *found[] = {jit_index_find_made_by(index, address, time),
                                          jit_index_find(index, address, time)};
    for (size_t i = 0; i < COUNT_OF(found); i++)
        MUST(!found[i] || address - found[i]->start < found[i]->size);
    if (found[1])
        buffer_format(out, "%" PRIx64 " %.*s\n", address, SLICE_ARGS(found[1]->name));
}

/* Asks about whatever looks like an address: a line's first field, or any eight bytes. */
static void read_jit(struct buffer *out, enum list_kind kind, struct slice bytes, size_t piece,
                     uint64_t pace)
{
    struct jit_index index = {0};
    parse_jit(&index, kind, bytes, piece);
    uint64_t time = 0, address;
    for (struct cursor rest = cursor_over(bytes); rest.rest.size; time += pace) {
        if (kind != PERF_MAP) {
            find_jit(out, &index, cursor_u64(&rest), time);
            continue;
        }
        struct slice line = slice_split(&rest.rest, '\n');
        if (take_hex_field(&line, &address))
            find_jit(out, &index, address, time);
    }
    jit_index_deinit(&index);
}

static void read_kallsyms(struct trial *trial)
{
    struct symbol_options options = {.kallsyms = fuzz_file(trial->bytes)};
    struct kernel_identity identity = {.anchor = SLICE("_text")};
    identity.anchor_address = choose(trial, 1) ? 0xffffffff81000000 : 0;
    uint64_t offset = choose(trial, 13), address;
    struct kernel_symbols *symbols;
    if (!accepted(trial, kernel_symbols_load(&options, &identity, &symbols)))
        return;
    for (struct slice rest = trial->bytes; rest.size;) {
        struct slice line = slice_split(&rest, '\n');
        struct kernel_symbol symbol;
        if (!take_hex_field(&line, &address) ||
            !kernel_symbols_find(symbols, address + offset, &symbol))
            continue;
        MUST(symbol.name.size && slice_find(trial->bytes, symbol.name));
        buffer_format(&trial->outcome, "%" PRIx64 " %.*s [%.*s]\n", address + offset,
                      SLICE_ARGS(symbol.name), SLICE_ARGS(symbol.module));
    }
    kernel_symbols_free(symbols);
}

/* How a file grew must not change what is read from it. */
void fuzz_lists(struct trial *trial)
{
    enum list_kind kind = choose(trial, 2);
    if (kind == KALLSYMS) {
        read_kallsyms(trial);
        return;
    }
    size_t piece = 9 + choose(trial, 8);
    uint64_t pace = choose(trial, 8);
    struct buffer in_pieces = {0};
    read_jit(&trial->outcome, kind, trial->bytes, trial->bytes.size, pace);
    read_jit(&in_pieces, kind, trial->bytes, piece, pace);
    MUST(slice_equal(buffer_slice(&in_pieces), buffer_slice(&trial->outcome)));
    buffer_deinit(&in_pieces);
}
