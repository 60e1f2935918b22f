/* The name of the function that a DWARF entry describes. All zeroes is an empty cache. */
#pragma once

#include <elfutils/libdw.h>

#include "lib/base/buffer.h"
#include "lib/base/interner.h"

typedef ARRAY(void *) die_addresses;

struct dwarf_names {
    struct interner functions; /* the addresses of the entries that have been named */
    ARRAY(struct slice) names;
    struct interner parents; /* the addresses of the entries whose children have been listed */
    ARRAY(die_addresses) children;
    struct buffer scratch;
    struct arena text;
};

/* The linkage name or, where the compiler gave none (static C++ functions and lambdas), the name
 * with its namespaces and classes. Empty if it has neither. Lives as long as the cache. */
struct slice dwarf_names_find(struct dwarf_names *cache, Dwarf_Die *function);

/* Just the linkage name, or nullptr. */
const char *dwarf_linkage_name(Dwarf_Die *function);

void dwarf_names_deinit(struct dwarf_names *cache);
