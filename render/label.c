/* Shortening the names of C++, Rust, Java, Go and script functions. */
#include "render/label.h"

#include <ctype.h>

#include "lib/base/text.h"

enum {
    FEWEST_CUT_COLUMNS = 4
};

/* Where the last two scopes of a name start, in its copy without template arguments. */
struct scopes {
    size_t class_start, own_start;
};

static inline bool is_one_of(char byte, const char *set)
{
    bool found = false;
#pragma GCC unroll 16
    for (size_t i = 0; i < strlen(set); i++)
        found |= byte == set[i];
    return found;
}

/* As slice_find(). Most names lack even the needle's last byte, which is far quicker to learn. */
static const char *find(struct slice text, struct slice needle)
{
    const char *last = memchr(text.data, slice_end(needle)[-1], text.size);
    if (!last)
        return nullptr;
    size_t end = (size_t)(last + 1 - text.data);
    return slice_find(slice_skip(text, end - MIN(end, needle.size)), needle);
}

/* "work (app.py:12)", "work /srv/app.js:12:3" and "py::work:/srv/app.py" all name "work". */
static struct slice without_location(struct slice name)
{
    static const char *const starts[] = {" file:", " node:", " /", ":/"};
    const char *place = find(name, SLICE(" ("));
    struct slice bracket = slice_between(place ?: slice_end(name), slice_end(name));
    if (!slice_ends_with(bracket, SLICE(")")) ||
        !(find(bracket, SLICE(".")) || find(bracket, SLICE(">:"))))
        place = nullptr;
    for (size_t i = 0; i < COUNT_OF(starts) && !place; i++)
        place = find(name, slice_of(starts[i]));
    return place && place > name.data ? slice_between(name.data, place) : name;
}

/* A JVM's own map has "int java.lang.String.compareTo". */
static struct slice without_return_type(struct slice name)
{
    struct slice method = name, type = slice_split(&method, ' ');
    bool is_method = find(method, SLICE(".")) && !find(method, SLICE(" "));
    return is_method && !find(type, SLICE("<")) ? method : name;
}

/* The size of the bracketed group that starts `text`, or all of `text` if it never closes. */
static size_t group_size(struct slice text)
{
    static const int8_t nesting[UINT8_MAX + 1] = {
        ['<'] = 1, ['('] = 1, ['['] = 1, ['{'] = 1, ['>'] = -1, [')'] = -1, [']'] = -1, ['}'] = -1,
    };
    ptrdiff_t depth = 1;
    for (size_t i = 1; i < text.size; i++) {
        bool is_arrow = (text.data[i - 1] == '-') & (text.data[i] == '>');
        depth += nesting[(uint8_t)text.data[i]] + is_arrow;
        if (depth == 0)
            return i + 1;
    }
    return text.size;
}

/* Says whether a scope means nothing without the one before it, as a closure or a clone does. */
static bool is_dependent(struct slice rest)
{
    static const char *const words[] = {
        "cold", "part", "isra", "constprop", "lto_priv", "llvm", "func", "gowrap",
        "so",   "py",   "js",   "rb",        "pl",       "php",  "lua",  "exe",
    };
    if (rest.size == 0 || isdigit((uint8_t)rest.data[0]) || is_one_of(rest.data[0], "{<") ||
        slice_starts_with(rest, SLICE("operator()")))
        return true;
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        struct slice after = rest;
        if (rest.data[0] == words[i][0] && slice_strip_prefix(&after, slice_of(words[i])) &&
            (after.size == 0 || is_one_of(after.data[0], ".:0123456789")))
            return true;
    }
    return false;
}

/* Rust's "<&mut alloc::vec::Vec<T> as core::ops::Drop>" is, for a label, "alloc::vec::Vec".
 * A tuple or slice gives up its members, as other types do their arguments. */
static struct slice implementing_type(struct slice group)
{
    struct slice type = slice_skip(group, 1);
    while (slice_strip_prefix(&type, SLICE("&")) || slice_strip_prefix(&type, SLICE("mut ")) ||
           slice_strip_prefix(&type, SLICE("dyn ")) || slice_strip_prefix(&type, SLICE("<")))
        continue;
    if (type.size && is_one_of(type.data[0], "([") &&
        find(slice_take(type, group_size(type)), SLICE("::")))
        return type.data[0] == '(' ? SLICE("(…)") : SLICE("[…]");
    size_t size = 0;
    while (size < type.size && !is_one_of(type.data[size], "<> "))
        size += is_one_of(type.data[size], "([{") ? group_size(slice_skip(type, size)) : 1;
    return slice_take(type, size);
}

static size_t separator_size(struct slice rest, bool dotted)
{
    if (rest.data[0] == ':' && slice_starts_with(rest, SLICE("::")))
        return slice_starts_with(rest, SLICE(":::")) ? 3 : 2;
    return rest.data[0] == '`' || rest.data[0] == '/' || (dotted && rest.data[0] == '.');
}

/* The size of the first byte and of those after it that can start nothing of note. */
static size_t plain_size(struct slice rest)
{
    static const bool is_notable[UINT8_MAX + 1] = {
        [':'] = true, ['`'] = true, ['/'] = true, ['.'] = true, [' '] = true,
        ['<'] = true, ['('] = true, ['['] = true, ['{'] = true, ['o'] = true,
    };
    size_t size = 1;
    while (rest.data[0] != ' ' && size < rest.size && !is_notable[(uint8_t)rest.data[size]])
        size++;
    return size;
}

/* The size of the next piece: a group, an operator that could be taken for one, or plain bytes. */
static size_t piece_size(struct slice rest)
{
    static const char *const symbols[] = {"<=>", "<<=", ">>=", "<<",     ">>",
                                          "<=",  ">=",  "->",  "<",      ">",
                                          "/",   "()",  "[]",  " new[]", " delete[]"};
    struct slice after = rest;
    if (rest.data[0] == 'o' && slice_strip_prefix(&after, SLICE("operator")))
        for (size_t i = 0; i < COUNT_OF(symbols); i++)
            if (slice_strip_prefix(&after, slice_of(symbols[i])))
                return rest.size - after.size;
    return is_one_of(rest.data[0], "<([{") ? group_size(rest) : plain_size(rest);
}

/* Java and Python have names that look like Rust's "::<T>". */
static bool is_bracketed_name(struct slice text)
{
    static const char *const starts[] = {"<init>",    "<clinit>",   "<module>",   "<lambda",
                                         "<genexpr>", "<listcomp>", "<dictcomp>", "<setcomp>"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (slice_starts_with(text, slice_of(starts[i])))
            return true;
    return false;
}

/* Copies `rest` without the arguments, of a template or a call, that follow a name. */
static void add_bare(struct buffer *out, struct scopes *scopes, struct slice rest, bool dotted)
{
    bool scope_is_empty = true;
    while (rest.size) {
        size_t separator = separator_size(rest, dotted);
        struct slice after = slice_skip(rest, separator);
        if (slice_starts_with(rest, SLICE("::<")) && !is_bracketed_name(after)) {
            rest = slice_skip(after, group_size(after));
            continue;
        }
        if (slice_starts_with(rest, SLICE(" <"))) /* as after "operator<" */
            rest = slice_skip(rest, 1);
        size_t size = separator ?: piece_size(rest);
        if (scope_is_empty || !is_one_of(rest.data[0], "<(["))
            buffer_add(out, slice_take(rest, size));
        if (separator && !is_dependent(after))
            *scopes = (struct scopes){scopes->own_start, out->size};
        scope_is_empty = separator || rest.data[0] == ' ';
        rest = slice_skip(rest, size);
    }
}

static void add_form(struct label_forms *forms, struct slice form)
{
    if (form.size && form.size < forms->items[forms->count - 1].size)
        forms->items[forms->count++] = form;
}

void label_forms_set(struct label_forms *forms, struct slice label, struct slice name)
{
    forms->items[0] = label;
    forms->count = 1;
    name = without_location(name);
    add_form(forms, name);

    struct scopes scopes = {0};
    bool dotted = !find(name, SLICE("::"));
    forms->storage.size = 0;
    if (dotted)
        name = without_return_type(name);
    if (!dotted && name.data[0] == '<') {
        struct slice group = slice_take(name, group_size(name));
        add_bare(&forms->storage, &scopes, implementing_type(group), false);
        name = slice_skip(name, group.size);
    }
    add_bare(&forms->storage, &scopes, name, dotted);

    struct slice bare = buffer_slice(&forms->storage);
    add_form(forms, bare);
    add_form(forms, slice_skip(bare, scopes.class_start));
    add_form(forms, slice_skip(bare, scopes.own_start));
}

void label_forms_deinit(struct label_forms *forms)
{
    buffer_deinit(&forms->storage);
}

void label_add_fitted(struct buffer *out, const struct label_forms *forms, size_t columns)
{
    struct slice form = SLICE("");
    for (unsigned i = 0; i < forms->count; i++) {
        form = forms->items[i];
        if (text_fitting_start(form, columns).size == form.size) {
            buffer_add(out, form);
            return;
        }
    }
    if (columns >= FEWEST_CUT_COLUMNS) {
        buffer_add(out, text_fitting_start(form, columns - 1));
        buffer_add_string(out, "…");
    }
}
