/* Tidying symbols into the names of frames. */
#include "lib/profile/names.h"

#include <ctype.h>

#include "lib/base/digits.h"
#include "lib/profile/catalog.h"
#include "lib/profile/demangle.h"

static bool is_identifier_byte(char byte)
{
    return isalnum((uint8_t)byte) || byte == '_' || byte == '$';
}

static bool ends_with_operator(struct slice text)
{
    return slice_strip_suffix(&text, SLICE("operator")) &&
           !(text.size && is_identifier_byte(text.data[text.size - 1]));
}

/* What may follow an argument list: " const &", " [clone .cold]", or .NET's "[OptimizedTier1]". */
static bool is_qualifiers(struct slice text)
{
    static const char *const words[] = {"", "const", "volatile", "restrict", "noexcept", "&", "&&"};
    while (text.size && text.data[0] != '[') {
        struct slice word = slice_split(&text, ' ');
        if (!slice_is_one_of(word, words, COUNT_OF(words)))
            return false;
    }
    return text.size == 0 || slice_ends_with(text, SLICE("]"));
}

/* Only parentheses are counted, since "operator<" and "->" leave angle brackets unbalanced. A list
 * that is never closed was cut short by the recorder. */
static struct slice without_arguments(struct slice name)
{
    const char *end = slice_end(name);
    const char *open = nullptr, *after = end;
    size_t depth = 0;
    for (const char *at = memchr(name.data, '(', name.size); at && at < end; at++) {
        if (*at == '(' && depth++ == 0)
            open = at;
        else if (*at == ')' && depth > 0 && --depth == 0)
            after = at + 1;
    }
    /* "(anonymous namespace)", "StubRoutines (1)" and "pkg.(*T)" call nothing. */
    if (!open || open == name.data || open[-1] == ' ' || open[-1] == '.')
        return name;
    struct slice bare = slice_between(name.data, open);
    if (ends_with_operator(bare) || (depth == 0 && !is_qualifiers(slice_between(after, end))))
        return name;
    return bare;
}

/* Takes the buffer. */
static string_id add_name(struct profile *profile, struct buffer *name)
{
    /* With no branch and no pointer to read again, the compiler takes many bytes at a step. */
    char *bytes = name->data;
    for (size_t i = 0, size = name->size; i < size; i++) {
        char byte = bytes[i] == ';' ? (char)':' : bytes[i];
        bool is_line_end = byte == '\n' || byte == '\r';
        bytes[i] = is_line_end ? (char)' ' : byte;
    }
    string_id id = profile_add_string(profile, buffer_slice(name));
    buffer_deinit(name);
    return id;
}

string_id name_verbatim(struct profile *profile, struct slice text)
{
    struct buffer name = {0};
    buffer_add(&name, text);
    return add_name(profile, &name);
}

/* Removes and returns what the linker put after the symbol: "@plt" or "@@GLIBC_2.34". */
static struct slice take_linker_suffix(struct slice *symbol)
{
    const char *end = slice_end(*symbol), *at = end;
    while (at > symbol->data && (is_identifier_byte(at[-1]) || at[-1] == '.'))
        at--;
    if (at == symbol->data || at[-1] != '@')
        return SLICE("");
    while (at > symbol->data && at[-1] == '@')
        at--;
    *symbol = slice_between(symbol->data, at);
    return slice_between(at, end);
}

string_id name_of_symbol(struct profile *profile, struct slice symbol)
{
    if (symbol.size == 0)
        return name_of_unknown(profile, symbol);
    struct slice linker_suffix = take_linker_suffix(&symbol);
    slice_strip_numbered(&symbol, SLICE(".llvm."), 16);
    slice_strip_numbered(&symbol, SLICE(".__uniq."), 10);
    slice_strip_numbered(&symbol, SLICE(".lto_priv."), 10);

    struct buffer name = {0};
    demangle(&name, symbol);
    name.size = without_arguments(buffer_slice(&name)).size;
    buffer_add(&name, linker_suffix);
    return add_name(profile, &name);
}

string_id name_of_unknown(struct profile *profile, struct slice path)
{
    slice_strip_suffix(&path, SLICE(" (deleted)"));
    struct buffer name = {0};
    buffer_add_byte(&name, '[');
    buffer_add(&name, path.size ? slice_base_name(path) : SLICE("unknown"));
    buffer_add_byte(&name, ']');
    return add_name(profile, &name);
}

void frame_take_suffix(struct frame *frame, struct slice *name)
{
    if (!slice_ends_with(*name, SLICE("]")))
        return;
    for (int kind = 0; kind < FRAME_KIND_COUNT; kind++) {
        if (frame_suffixes[kind] && slice_strip_suffix(name, slice_of(frame_suffixes[kind]))) {
            frame->kind = (uint16_t)kind;
            frame->flags |= FRAME_SUFFIXED;
            return;
        }
    }
}

bool symbol_is_java(struct slice symbol)
{
    if (!slice_strip_prefix(&symbol, SLICE("L")))
        return false;
    size_t size = 0;
    while (size < symbol.size && is_identifier_byte(symbol.data[size]))
        size++;
    return size > 0 && size < symbol.size && (symbol.data[size] == '/' || symbol.data[size] == ';');
}

/* V8 writes "KIND:", a mark for the tier, and then free text. Returns 0 for any other symbol. */
static string_id name_of_v8_code(struct profile *profile, struct slice symbol)
{
    static const char *const tiered[] = {"JS", "Function", "InterpretedFunction", "Script", "Eval"};
    static const char *const kept_whole[] = {"RegExp", "LazyCompile"};
    struct slice rest = symbol;
    struct slice kind = slice_split(&rest, ':');
    if (kind.size == symbol.size || slice_starts_with(rest, SLICE(":")))
        return 0;
    if (slice_is_one_of(kind, kept_whole, COUNT_OF(kept_whole)))
        return name_verbatim(profile, symbol);
    if (!slice_is_one_of(kind, tiered, COUNT_OF(tiered)))
        return 0;

    if (slice_starts_with(rest, SLICE("o+")) || slice_starts_with(rest, SLICE("o*")))
        rest = slice_skip(rest, 1); /* compiled to take over in the middle of a loop */
    if (rest.size && strchr("~^+*", rest.data[0])) {
        rest = slice_skip(rest, 1);
        slice_strip_prefix(&rest, SLICE("'")); /* specialised for one closure */
    }
    struct buffer name = {0};
    buffer_add(&name, slice_take(symbol, kind.size + 1));
    buffer_add(&name, rest);
    return add_name(profile, &name);
}

static string_id name_of_method(struct profile *profile, struct slice symbol)
{
    if (!symbol_is_java(symbol))
        return name_of_symbol(profile, symbol);
    /* As in other tools' output, a class outside any package keeps its "L". */
    struct slice method = slice_split(&symbol, '(');
    return name_verbatim(profile,
                         slice_skip(method, memchr(method.data, '/', method.size) != nullptr));
}

/* Takes the outermost method off an inline chain. Other languages' arrows follow a blank or the
 * word "operator". */
static struct slice take_method(struct slice *chain)
{
    struct slice method = *chain;
    const char *arrow = slice_find(*chain, SLICE("->"));
    if (arrow && arrow > chain->data && arrow[-1] != ' ' &&
        !ends_with_operator(slice_between(chain->data, arrow)))
        method = slice_between(chain->data, arrow);
    *chain = slice_skip(*chain, method.size + 2);
    return method;
}

void frames_of_jit_symbol(struct profile *profile, struct slice symbol, module_id module,
                          frame_list *frames)
{
    struct frame frame = {name_of_v8_code(profile, symbol), module, .kind = FRAME_JIT};
    if (frame.name) {
        ARRAY_PUSH(frames, profile_add_frame(profile, frame));
        return;
    }
    do {
        struct slice method = take_method(&symbol);
        frame_take_suffix(&frame, &method);
        frame.name = name_of_method(profile, method);
        ARRAY_PUSH(frames, profile_add_frame(profile, frame));
        frame = (struct frame){.module = module, .kind = FRAME_INLINED, .flags = FRAME_SUFFIXED};
    } while (symbol.size);
}

/* perf puts kernel modules in brackets, as Linux does some parts of a process. */
static bool is_kernel_label(struct slice path)
{
    static const char *const in_process[] = {
        "unknown", "vdso",    "vdso32", "vdsox32", "vsyscall", "vvar",      "vectors",
        "sigpage", "uprobes", "heap",   "stack",   "anon",     "anon_shmem"};
    return slice_strip_prefix(&path, SLICE("[")) && slice_strip_suffix(&path, SLICE("]")) &&
           !slice_is_one_of(slice_split(&path, ':'), in_process, COUNT_OF(in_process));
}

static bool is_kernel_file(struct slice file)
{
    static const char *const endings[] = {".ko", ".ko.gz", ".ko.xz", ".ko.zst", ".ko.debug"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (slice_ends_with(file, slice_of(endings[i])))
            return true;
    return slice_strip_prefix(&file, SLICE("vmlinux")) &&
           (file.size == 0 || file.data[0] == '-' || file.data[0] == '.');
}

static bool is_jit_file(struct slice file)
{
    if (slice_strip_suffix(&file, SLICE(".map")))
        return slice_strip_numbered(&file, SLICE("perf-"), 10);
    return slice_starts_with(file, SLICE("[JIT]")) ||
           (slice_starts_with(file, SLICE("jitted-")) && slice_ends_with(file, SLICE(".so")));
}

enum frame_kind kind_of_module(struct slice path)
{
    struct slice file = slice_base_name(path);
    if (is_jit_file(file))
        return FRAME_JIT;
    return is_kernel_label(path) || is_kernel_file(file) ? FRAME_KERNEL : FRAME_NATIVE;
}
