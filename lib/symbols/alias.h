/* Choosing among the names of one function: "malloc" rather than "__libc_malloc". */
#pragma once

#include "lib/base/slice.h"

struct alias {
    struct slice name;
    bool is_local;
    bool is_weak;
};

static inline size_t alias_underscores(const struct alias *alias)
{
    if (slice_starts_with(alias->name, SLICE("__vdso_")))
        return 0; /* its plain alias is also the name of its caller in libc */
    size_t count = 0;
    while (count < alias->name.size && alias->name.data[count] == '_')
        count++;
    return count;
}

/* Whether `a` is more likely than `b` to be what the programmer calls the function. */
static inline bool alias_is_better(const struct alias *a, const struct alias *b)
{
    int order = COMPARE(a->is_local, b->is_local);
    order = order ? order : COMPARE(alias_underscores(a), alias_underscores(b));
    order = order ? order : COMPARE(a->is_weak, b->is_weak);
    order = order ? order : COMPARE(a->name.size, b->name.size);
    return (order ? order : slice_compare(a->name, b->name)) < 0;
}
