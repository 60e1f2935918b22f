/* Demangling, by libiberty. */
#include "lib/profile/demangle.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

#include "lib/base/digits.h"
#include "lib/profile/demangle_guard.h"

enum {
    /* A few hundred bytes of back references can stand for gigabytes. */
    LONGEST_NAME = 1 << 20,
    RUST_HASH_DIGITS = 16,
};

struct sink {
    struct buffer *out;
    size_t limit;
    jmp_buf too_long;
};

static void add_piece(const char *piece, size_t size, void *context)
{
    struct sink *sink = context;
    buffer_add(sink->out, (struct slice){piece, size});
    if (sink->out->size > sink->limit) /* the demanglers have no other way to be stopped */
        longjmp(sink->too_long, 1);
}

typedef int demangler(const char *symbol, int options, demangle_callbackref add, void *sink);

static int demangle_d(const char *symbol, int options, [[maybe_unused]] demangle_callbackref add,
                      void *sink)
{
    char *text =
        d_symbol_is_affordable(slice_of(symbol)) ? dlang_demangle(symbol, options) : nullptr;
    if (!text)
        return false;
    buffer_add_string(((struct sink *)sink)->out, text);
    free(text);
    return true;
}

static int demangle_cxx(const char *symbol, int options, demangle_callbackref add, void *sink)
{
    /* By itself libiberty refuses symbols over 1 KiB, which templates often pass. */
    size_t size = strlen(symbol);
    if (!cxx_symbol_is_affordable(slice_of(symbol)))
        return false;
    options |= DMGL_NO_RECURSE_LIMIT;

    char rehearsal[LONGEST_SAFE_SYMBOL + 1];
    if (cxx_hide_packs(memcpy(rehearsal, symbol, size + 1))) {
        struct buffer *out = ((struct sink *)sink)->out;
        size_t start = out->size;
        cplus_demangle_v3_callback(rehearsal, options, add, sink);
        out->size = start;
    }
    return cplus_demangle_v3_callback(symbol, options, add, sink);
}

static bool run_scheme(demangler *scheme, const char *symbol, struct sink *sink)
{
    if (setjmp(sink->too_long))
        return false;
    return scheme(symbol, DMGL_NO_OPTS, add_piece, sink);
}

static bool try_scheme(demangler *scheme, struct buffer *out, struct slice symbol)
{
    size_t start = out->size;
    struct sink sink = {out, start + LONGEST_NAME};
    char *terminated = memory_format("%.*s", SLICE_ARGS(symbol));
    bool worked = run_scheme(scheme, terminated, &sink) && out->size > start;
    free(terminated);
    if (!worked)
        out->size = start;
    return worked;
}

static bool try_mangled(struct buffer *out, struct slice symbol)
{
    if (slice_starts_with(symbol, SLICE("__"))) /* Mach-O adds an underscore */
        symbol = slice_skip(symbol, 1);
    if (symbol.size < 3 || symbol.data[0] != '_')
        return false;
    switch (symbol.data[1]) {
    case 'Z': /* a legacy Rust name is also a valid C++ one, so Rust goes first */
        return try_scheme(rust_demangle_callback, out, symbol) ||
               try_scheme(demangle_cxx, out, symbol);
    case 'R':
        return try_scheme(rust_demangle_callback, out, symbol);
    case 'D':
        return try_scheme(demangle_d, out, symbol);
    default:
        return false;
    }
}

static bool strip_rust_hash(struct slice *name)
{
    struct slice rest = *name;
    if (slice_take_last_digits(&rest, 16).size != RUST_HASH_DIGITS ||
        !slice_strip_suffix(&rest, SLICE("::h")))
        return false;
    *name = rest;
    return true;
}

/* A C++ demangler leaves Rust's escapes in place: "_$LT$T$GT$::len". Mangling the path again lets
 * the right one finish the job. */
static bool try_half_demangled(struct buffer *out, struct slice path)
{
    struct buffer symbol = {0};
    buffer_add_string(&symbol, "_ZN");
    while (path.size) {
        struct slice part = slice_split(&path, ':');
        slice_strip_prefix(&path, SLICE(":"));
        buffer_format(&symbol, "%zu%.*s", part.size, SLICE_ARGS(part));
    }
    buffer_add_string(&symbol, "17h0123456789abcdefE");
    bool worked = try_scheme(rust_demangle_callback, out, buffer_slice(&symbol));
    buffer_deinit(&symbol);
    return worked;
}

void demangle(struct buffer *out, struct slice symbol)
{
    if (try_mangled(out, symbol))
        return;
    bool is_rust = strip_rust_hash(&symbol) || slice_find(symbol, SLICE("$LT$"));
    if (!is_rust || !try_half_demangled(out, symbol))
        buffer_add(out, symbol);
}
