/* Compiling and running patterns. */
#include "lib/profile/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "lib/base/clock.h"

enum {
    LARGEST_STACK = 64 << 20,
    LONGEST_QUOTE = 60,
};

/* PCRE2 limits the steps for one name, but a pattern can stay just below that on every name of a
 * large profile. So each byte of a name also has an allowance of time, far more than a sound
 * pattern takes. One pause counts for only so much, since the process may have been suspended. */
constexpr uint64_t ALLOWANCE_PER_BYTE = 2 * MICROSECOND;
constexpr uint64_t LONGEST_CHARGE = SECOND;
constexpr uint64_t MOST_OVERDRAFT = 4 * SECOND;

struct pattern {
    char *text;
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *context;
    pcre2_jit_stack *stack;
    uint64_t overdraft; /* the time taken beyond the allowance */
};

static void *must_exist(void *allocation)
{
    if (!allocation)
        memory_exhausted();
    return allocation;
}

static struct error *describe(int code)
{
    PCRE2_UCHAR words[160];
    pcre2_get_error_message(code, words, sizeof words);
    return error_new("%s", (const char *)words);
}

struct error *pattern_new(struct pattern **pattern, struct slice text, unsigned flags)
{
    uint32_t options = PCRE2_UTF | PCRE2_MATCH_INVALID_UTF |
                       (flags & PATTERN_ANY_CASE ? PCRE2_CASELESS : 0) |
                       (flags & PATTERN_LITERAL ? PCRE2_LITERAL : 0) |
                       (flags & PATTERN_WHOLE ? PCRE2_ANCHORED | PCRE2_ENDANCHORED : 0);
    int problem;
    size_t offset;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)text.data, text.size, options, &problem, &offset, nullptr);
    *pattern = nullptr;
    if (!code)
        return error_context(describe(problem), "bad pattern at position %zu, '%.*s<HERE>%.*s'",
                             offset, SLICE_ARGS(slice_take(text, offset)),
                             SLICE_ARGS(slice_skip(text, offset)));

    /* Where there is no JIT, PCRE2 interprets the pattern and ignores the stack. */
    pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
    *pattern = memory_new(1, sizeof **pattern);
    **pattern = (struct pattern){
        .text = memory_format("%.*s", SLICE_ARGS(text)),
        .code = code,
        .match = must_exist(pcre2_match_data_create_from_pattern(code, nullptr)),
        .context = must_exist(pcre2_match_context_create(nullptr)),
        .stack = pcre2_jit_stack_create(32 << 10, LARGEST_STACK, nullptr),
    };
    pcre2_jit_stack_assign((*pattern)->context, nullptr, (*pattern)->stack);
    return nullptr;
}

void pattern_free(struct pattern *pattern)
{
    if (!pattern)
        return;
    pcre2_jit_stack_free(pattern->stack);
    pcre2_match_context_free(pattern->context);
    pcre2_match_data_free(pattern->match);
    pcre2_code_free(pattern->code);
    free(pattern->text);
    free(pattern);
}

const char *pattern_text(const struct pattern *pattern)
{
    return pattern->text;
}

static struct error *too_slow(const struct pattern *pattern, struct slice name)
{
    return error_new("the pattern '%s' backtracks too much, as on '%.*s%s'; simplify it, above all "
                     "where one repetition holds another",
                     pattern->text, SLICE_ARGS(slice_take(name, LONGEST_QUOTE)),
                     name.size > LONGEST_QUOTE ? "..." : "");
}

static struct error *failure(const struct pattern *pattern, struct slice name, int code)
{
    bool passed_limit = code == PCRE2_ERROR_MATCHLIMIT || code == PCRE2_ERROR_DEPTHLIMIT ||
                        code == PCRE2_ERROR_HEAPLIMIT || code == PCRE2_ERROR_JIT_STACKLIMIT;
    return passed_limit ? too_slow(pattern, name)
                        : error_context(describe(code), "'%s'", pattern->text);
}

/* Charges for the time since `start`. */
static struct error *charge(struct pattern *pattern, struct slice name, uint64_t start)
{
    uint64_t taken = clock_now() - start;
    pattern->overdraft += MIN(taken, LONGEST_CHARGE);
    pattern->overdraft -= MIN(pattern->overdraft, name.size * ALLOWANCE_PER_BYTE);
    return pattern->overdraft > MOST_OVERDRAFT ? too_slow(pattern, name) : nullptr;
}

struct error *pattern_match(struct pattern *pattern, struct slice name, bool *matches)
{
    uint64_t start = clock_now();
    int result = pcre2_match(pattern->code, (PCRE2_SPTR)name.data, name.size, 0, 0, pattern->match,
                             pattern->context);
    *matches = result >= 0;
    if (result < 0 && result != PCRE2_ERROR_NOMATCH)
        return failure(pattern, name, result);
    return charge(pattern, name, start);
}

struct error *pattern_replace(struct pattern *pattern, struct slice name, struct slice replacement,
                              struct buffer *out)
{
    uint32_t options =
        PCRE2_SUBSTITUTE_GLOBAL | PCRE2_SUBSTITUTE_UNSET_EMPTY | PCRE2_SUBSTITUTE_OVERFLOW_LENGTH;
    uint64_t start = clock_now();
    size_t size = name.size + replacement.size + 1;
    int result = PCRE2_ERROR_NOMEMORY;
    /* If the first try has too little room, it leaves in `size` what the second needs. */
    for (int tries = 0; tries < 2 && result == PCRE2_ERROR_NOMEMORY; tries++)
        result = pcre2_substitute(pattern->code, (PCRE2_SPTR)name.data, name.size, 0, options,
                                  pattern->match, pattern->context, (PCRE2_SPTR)replacement.data,
                                  replacement.size, (PCRE2_UCHAR *)buffer_room(out, size), &size);
    if (result < 0)
        return failure(pattern, name, result);
    out->size += size;
    return charge(pattern, name, start);
}

bool *name_set_new(const struct profile *profile)
{
    return memory_zeroed(interner_count(&profile->strings), sizeof(bool));
}

static bool *name_set_in_use(const struct profile *profile)
{
    bool *names = name_set_new(profile);
    for (node_id node = 1; node < profile->tree.nodes.count; node++)
        names[profile_frame(profile, profile->tree.nodes.items[node].label)->name] = true;
    return names;
}

struct error *pattern_select(struct pattern *pattern, const struct profile *profile, bool *names,
                             bool *any)
{
    bool *in_use = name_set_in_use(profile);
    struct error *error = nullptr;
    *any = false;
    for (string_id id = 0; id < interner_count(&profile->strings) && !error; id++) {
        bool matches = false;
        if (in_use[id])
            error = pattern_match(pattern, profile_string(profile, id), &matches);
        names[id] |= matches;
        *any |= matches;
    }
    free(in_use);
    return error;
}
