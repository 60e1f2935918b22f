/* Demangling, by libiberty. */
#include "lib/profile/demangle.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

#include "lib/base/digits.h"

enum {
    /* A few hundred bytes of back references can stand for gigabytes. */
    LONGEST_NAME = 1 << 20,
    /* By itself libiberty refuses C++ symbols over 1 KiB, which templates often pass. Up to this
     * size, its recursion fits a thread's stack. */
    LONGEST_SAFE_SYMBOL = 8 << 10,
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
    char *text = dlang_demangle(symbol, options);
    if (!text)
        return false;
    buffer_add_string(((struct sink *)sink)->out, text);
    free(text);
    return true;
}

static bool run_scheme(demangler *scheme, const char *symbol, struct sink *sink)
{
    if (setjmp(sink->too_long))
        return false;
    bool is_safe = scheme == cplus_demangle_v3_callback && strlen(symbol) <= LONGEST_SAFE_SYMBOL;
    return scheme(symbol, is_safe ? DMGL_NO_RECURSE_LIMIT : DMGL_NO_OPTS, add_piece, sink);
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
               try_scheme(cplus_demangle_v3_callback, out, symbol);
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
