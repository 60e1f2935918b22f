/* Foreseeing what a symbol would cost libiberty. */
#include "lib/profile/demangle_guard.h"

#include <ctype.h>
#include <sys/resource.h>

#include "lib/base/memory.h"

enum {
    /* On an estimate that is far too high: it refuses 2 of the 21,281 symbols in D's library. */
    MOST_D_BYTES = 32 << 20,
    MOST_DOUBLINGS = 12,
    STACK_PER_BYTE = 512,
    SHORT_SYMBOL = 256, /* fits any stack that a command can start with */
};

/* Workers have room for the longest, but the main thread has only what `ulimit -s` gives it. */
static bool fits_stack(struct slice symbol)
{
    struct rlimit stack;
    return symbol.size <= SHORT_SYMBOL ||
           (symbol.size <= LONGEST_SAFE_SYMBOL && getrlimit(RLIMIT_STACK, &stack) == 0 &&
            symbol.size * STACK_PER_BYTE <= stack.rlim_cur);
}

/* After a 'Q' comes a distance in base 26, whose last digit is in lower case. 0 if it does not. */
static size_t d_back_reference(struct slice rest, size_t most)
{
    size_t distance = 0;
    for (size_t i = 0; i < rest.size && isalpha((uint8_t)rest.data[i]) && distance <= most; i++) {
        distance = 26 * distance + (size_t)(tolower(rest.data[i]) - 'a');
        if (islower(rest.data[i]))
            return distance <= most ? distance : 0;
    }
    return 0;
}

/* A reference to a type stands for no more than all the text from there to here. One to an
 * identifier, which starts with its length, holds no others. */
bool d_symbol_is_affordable(struct slice symbol)
{
    if (!fits_stack(symbol))
        return false;
    size_t *before = memory_new(symbol.size, sizeof *before), total = 0;
    for (size_t i = 0; i < symbol.size && total <= MOST_D_BYTES; i++, total++) {
        before[i] = total;
        size_t back = symbol.data[i] == 'Q' ? d_back_reference(slice_skip(symbol, i + 1), i) : 0;
        if (!isdigit((uint8_t)symbol.data[i - back]))
            total += total - before[i - back];
    }
    free(before);
    return total <= MOST_D_BYTES;
}

/* Counts the likes of "S_", "S1A_" or "T0_" that `next` follows. */
static size_t count_references(struct slice symbol, uint8_t letter, struct slice next)
{
    size_t count = 0;
    bool is_open = false;
    for (size_t i = 0; i < symbol.size; i++) {
        uint8_t byte = (uint8_t)symbol.data[i];
        count += is_open && byte == '_' && slice_starts_with(slice_skip(symbol, i + 1), next);
        is_open = byte == letter || (is_open && (isdigit(byte) || isupper(byte)));
    }
    return count;
}

/* In the type of a conversion operator, the arguments after a template parameter are read twice. */
bool cxx_symbol_is_affordable(struct slice symbol)
{
    return fits_stack(symbol) && (!slice_find(symbol, SLICE("cv")) ||
                                  count_references(symbol, 'T', SLICE("I")) <= MOST_DOUBLINGS);
}

bool cxx_hide_packs(char *symbol)
{
    /* Qualifiers and a negation take the same operands, and count alike as substitutions. */
    static const char *const swaps[][2] = {{"Dp", "VK"}, {"sp", "ng"}, {"sZ", "ng"}};
    bool any = false;
    for (size_t i = 0; i < COUNT_OF(swaps); i++)
        for (char *at = symbol; (at = strstr(at, swaps[i][0])); any = true)
            memcpy(at, swaps[i][1], 2); // NOLINT(bugprone-not-null-terminated-result)
    return any && count_references(slice_of(symbol), 'S', SLICE("")) > MOST_DOUBLINGS;
}
