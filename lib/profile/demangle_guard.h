/* A few hundred bytes can keep libiberty busy for years, or exhaust its stack or all memory, before
 * it puts out a byte by which it could be stopped. These calls foresee that. Thread-safe. */
#pragma once

#include "lib/base/slice.h"

enum {
    /* No longer C++ or D symbol is affordable, since their demanglers recurse on it. */
    LONGEST_SAFE_SYMBOL = 8 << 10
};

bool d_symbol_is_affordable(struct slice symbol);
bool cxx_symbol_is_affordable(struct slice symbol);

/* The C++ demangler silently searches all that a pack expansion stands for. This changes `symbol`
 * into one whose parts it prints instead, and says whether those could be too many. */
bool cxx_hide_packs(char *symbol);
